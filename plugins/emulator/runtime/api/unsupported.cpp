// The functions of the runtime API that need a GPU.
#include "../../engine/report.h"
#include "../call.h"
#include "device.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

using namespace gpulab::emulator;

// It is an error even if the program handles the result, since a GPU would have taken another path.
cudaError_t gpulab::emulator::report_unsupported(const char* what, Place place) {
    report().add(error("unsupported", fmt::format("the emulator cannot run {}", what), {place},
                       "Run this program on a GPU."));
    return last_error() = cudaErrorNotSupported;
}

cudaError_t gpulab_emulator_unsupported(const char* what) {
    return report_unsupported(what, CALLER);
}

// These read no argument, so they need no parameters.
#define GPULAB_LACKS(name, ...)                                                                    \
    [[gnu::visibility("default")]] cudaError_t unsupported_##name() __asm__(#name);                \
    cudaError_t unsupported_##name() {                                                             \
        return report_unsupported(#name, CALLER);                                                  \
    }
#include <emulator/api/unsupported.inc>
#undef GPULAB_LACKS
