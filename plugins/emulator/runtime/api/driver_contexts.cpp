// The driver API for the device and its contexts. All contexts share the emulator's one device.
#include "device.h"
#include "driver.h"

#include "../../engine/hardware.h"
#include "../events.h"

#include <dlfcn.h>

struct CUctx_st {};

using namespace gpulab::emulator;

namespace {

constinit std::atomic<bool> has_driver_started = false;
CUctx_st primary_context;
std::atomic<int> own_contexts = 0;
std::atomic<int> primary_uses = 0;
thread_local std::vector<CUcontext> context_stack;

CUcontext current_context() {
    return !context_stack.empty() ? context_stack.back()
           : has_runtime_started  ? &primary_context
                                  : nullptr;
}

// For what makes no call of the runtime.
CUresult with_driver(const Call& call, const std::function<void()>& body) {
    return driver_call(call, Needs::driver, [&] {
        body();
        return cudaSuccess;
    });
}

} // namespace

// The runtime's last error is not the driver's.
CUresult gpulab::emulator::driver_call(const Call& call, Needs needs,
                                       const std::function<cudaError_t()>& body) {
    const Call* const outer = std::exchange(running_driver_call, &call);
    const cudaError_t earlier_error = last_error();
    cudaError_t result = cudaSuccess;
    const cudaError_t refusal = api_call(call, [&] {
        if (!has_driver_started && !has_runtime_started) {
            refuse(cudaErrorInitializationError, "invalid_argument",
                   "the driver has not been started", "Call cuInit(0) first.");
        }
        if (needs == Needs::context && current_context() == nullptr) {
            refuse(cudaErrorDeviceUninitialized, "invalid_handle", "the thread has no context",
                   "Call cuCtxCreate first, or cuDevicePrimaryCtxRetain and cuCtxSetCurrent.");
        }
        result = body();
    });
    running_driver_call = outer;
    last_error() = earlier_error;
    result = result != cudaSuccess ? result : refusal;
    return result > cudaErrorCudartUnloading && result < cudaErrorNoDevice
               ? CUDA_ERROR_INVALID_VALUE
               : static_cast<CUresult>(result);
}

CUresult cuInit(unsigned flags) {
    has_driver_started = has_driver_started || flags == 0;
    return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
    set_if_wanted(version, CUDA_VERSION);
    return version != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
#define NAMED(code) {CUDA_ERROR_##code, "CUDA_ERROR_" #code}
    static constexpr std::pair<CUresult, const char*> names[] = {{CUDA_SUCCESS, "CUDA_SUCCESS"},
                                                                 NAMED(INVALID_VALUE),
                                                                 NAMED(OUT_OF_MEMORY),
                                                                 NAMED(NOT_INITIALIZED),
                                                                 NAMED(DEINITIALIZED),
                                                                 NAMED(NO_DEVICE),
                                                                 NAMED(INVALID_DEVICE),
                                                                 NAMED(INVALID_IMAGE),
                                                                 NAMED(INVALID_CONTEXT),
                                                                 NAMED(NO_BINARY_FOR_GPU),
                                                                 NAMED(INVALID_PTX),
                                                                 NAMED(FILE_NOT_FOUND),
                                                                 NAMED(INVALID_HANDLE),
                                                                 NAMED(NOT_FOUND),
                                                                 NAMED(NOT_READY),
                                                                 NAMED(ILLEGAL_ADDRESS),
                                                                 NAMED(LAUNCH_OUT_OF_RESOURCES),
                                                                 NAMED(CONTEXT_IS_DESTROYED),
                                                                 NAMED(ASSERT),
                                                                 NAMED(MISALIGNED_ADDRESS),
                                                                 NAMED(LAUNCH_FAILED),
                                                                 NAMED(NOT_PERMITTED),
                                                                 NAMED(NOT_SUPPORTED),
                                                                 NAMED(UNKNOWN)};
#undef NAMED
    if (!std::string_view(cudaGetErrorName(static_cast<cudaError_t>(error))).starts_with("cuda")) {
        set_if_wanted(name, nullptr);
        return CUDA_ERROR_INVALID_VALUE;
    }
    const auto* const found =
        std::ranges::find(names, error, &std::pair<CUresult, const char*>::first);
    set_if_wanted(name, found != std::end(names)
                            ? found->second
                            : cudaGetErrorName(static_cast<cudaError_t>(error)));
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
    set_if_wanted(text, cudaGetErrorString(static_cast<cudaError_t>(error)));
    return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* outcome) {
    Dl_info own{};
    dladdr(&primary_context, &own);
    void* const found = name != nullptr && std::string_view(name).starts_with("cu")
                            ? dlsym(dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name)
                            : nullptr;
    if (name != nullptr && found == nullptr) {
        return report_unsupported(name, CALLER);
    }
    return api_call(THIS_CALL, [&] {
        required(name, "the name");
        required(function, "the place for the function") = found;
        set_if_wanted(outcome, cudaDriverEntryPointSuccess);
    });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* outcome) {
    return cudaGetDriverEntryPoint(name, function, flags, outcome);
}

CUresult cuDeviceGetCount(int* count) {
    return driver_call(THIS_CALL, Needs::driver, [&] { return cudaGetDeviceCount(count); });
}

CUresult cuDeviceGet(CUdevice* device, int number) {
    return driver_call(THIS_CALL, Needs::driver, [&] {
        return cudaInitDevice(required(device, "the place for the device") = number, 0, 0);
    });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    return driver_call(THIS_CALL, Needs::driver, [&] {
        return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device);
    });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
    return driver_call(THIS_CALL, Needs::driver,
                       [&] { return cudaDeviceCanAccessPeer(can, device, peer); });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    return with_driver(THIS_CALL, [&] {
        check_device(device);
        if (primary_uses == 0 && !has_runtime_started) {
            refuse(cudaErrorDeviceUninitialized, "invalid_handle", "the context is not retained",
                   "Release it once for each cuDevicePrimaryCtxRetain.");
        }
        primary_uses = std::max(primary_uses - 1, 0);
    });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
    return with_driver(THIS_CALL, [&] {
        check_device(device);
        std::snprintf(&required(name, "the place for the name"), std::max(length, 0), "%s",
                      device_properties().name);
    });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    return with_driver(THIS_CALL, [&] {
        check_device(device);
        required(bytes, "the place for the size") = hardware::memory;
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    return with_driver(THIS_CALL, [&] {
        check_device(device);
        required(context, "the place for the context") = &primary_context;
        ++primary_uses;
    });
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*options*/, unsigned /*flags*/,
                     CUdevice device) {
    return with_driver(THIS_CALL, [&] {
        static auto& contexts = *new std::deque<CUctx_st>;
        check_device(device);
        required(context, "the place for the context") =
            context_stack.emplace_back(&contexts.emplace_back());
        ++own_contexts;
    });
}

// Its memory goes with it, which is all memory if there is no other context.
CUresult cuCtxDestroy(CUcontext context) {
    return driver_call(THIS_CALL, Needs::driver, [&] {
        std::erase(context_stack, &required(context, "the context"));
        return --own_contexts == 0 && primary_uses == 0 && !has_runtime_started
                   ? cudaDeviceReset()
                   : cudaDeviceSynchronize();
    });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return with_driver(THIS_CALL, [&] {
        context_stack.resize(std::max<std::size_t>(context_stack.size(), 1) - 1);
        if (context != nullptr) {
            context_stack.push_back(context);
        }
    });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    return with_driver(THIS_CALL,
                       [&] { required(context, "the place for the context") = current_context(); });
}

CUresult cuCtxPushCurrent(CUcontext context) {
    return with_driver(THIS_CALL,
                       [&] { context_stack.push_back(&required(context, "the context")); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    return driver_call(THIS_CALL, Needs::context, [&] {
        set_if_wanted(context, current_context());
        context_stack.resize(std::max<std::size_t>(context_stack.size(), 1) - 1);
        return cudaSuccess;
    });
}
