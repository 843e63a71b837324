// The runtime API for kernels that a program brings as PTX text.
#include "../call.h"
#include "../registry.h"
#include "device.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <set>

using namespace gpulab::emulator;

namespace {

std::set<cudaLibrary_t>& libraries() {
    static auto* instance = new std::set<cudaLibrary_t>;
    return *instance;
}

const Module& checked_library(cudaLibrary_t library) {
    if (!libraries().contains(library)) {
        refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
               "the library was never loaded, or is already unloaded",
               "Call cudaLibraryLoadData first.");
    }
    return *reinterpret_cast<const Module*>(library);
}

} // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code,
                                cudaJitOption* /*options*/, void** /*values*/, unsigned /*count*/,
                                cudaLibraryOption* /*library_options*/, void** /*library_values*/,
                                unsigned /*library_count*/) {
    if (code != nullptr && std::string_view(static_cast<const char*>(code)).find(".version") ==
                               std::string_view::npos) {
        return report_unsupported("a library that is not PTX text", CALLER);
    }
    return api_call(THIS_CALL, [&] {
        try {
            const Module& module = add_ptx(&required(static_cast<const char*>(code), "the code"));
            required(library, "the place for the library") =
                *libraries()
                     .insert(reinterpret_cast<cudaLibrary_t>(const_cast<Module*>(&module)))
                     .first;
        } catch (const gpulab::ptx::SyntaxError& error) {
            refuse(cudaErrorInvalidPtx, "invalid_argument",
                   fmt::format("in the PTX, {}", error.what()), "Correct the PTX.");
        }
    });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
    return api_call(THIS_CALL, [&] {
        const Symbol found = checked_library(library).find(&required(name, "the name"));
        if (found.function == nullptr || !found.function->is_kernel) {
            refuse(cudaErrorSymbolNotFound, "invalid_argument",
                   fmt::format("the library has no kernel '{}'", name),
                   "Give the name that follows .entry in the PTX.");
        }
        required(kernel, "the place for the kernel") = std::bit_cast<cudaKernel_t>(found.address);
    });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    return api_call(THIS_CALL, [&] {
        checked_library(library);
        libraries().erase(library);
    });
}
