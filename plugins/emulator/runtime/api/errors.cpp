// The runtime API's error codes.
#include "../../engine/natives.h"
#include "../call.h"
#include "../events.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

const char* cudaGetErrorName(cudaError_t error) {
    switch (error) {
#define GPULAB_CASE(name, code)                                                                    \
    case name:                                                                                     \
        return #name;
        GPULAB_CUDA_ERRORS(GPULAB_CASE)
#undef GPULAB_CASE
    }
    return "unrecognized error code";
}

// A code that the emulator never returns has its name for a text.
const char* cudaGetErrorString(cudaError_t error) {
    static constexpr std::pair<cudaError_t, const char*> texts[] = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInitializationError, "initialization error"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorInvalidPitchValue, "invalid pitch argument"},
        {cudaErrorInvalidSymbol, "invalid device symbol"},
        {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
        {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
        {cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"},
        {cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"},
        {cudaErrorInvalidDeviceFunction, "invalid device function"},
        {cudaErrorNoDevice, "no CUDA-capable device is detected"},
        {cudaErrorInvalidDevice, "invalid device ordinal"},
        {cudaErrorDeviceUninitialized, "invalid device context"},
        {cudaErrorFileNotFound, "file not found"},
        {cudaErrorSymbolNotFound, "named symbol not found"},
        {cudaErrorContextIsDestroyed, "context is destroyed"},
        {cudaErrorInvalidPtx, "a PTX JIT compilation failed"},
        {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
        {cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices"},
        {cudaErrorOperatingSystem, "OS call failed or operation not supported on this OS"},
        {cudaErrorInvalidResourceHandle, "invalid resource handle"},
        {cudaErrorIllegalState, "the operation cannot be performed in the present state"},
        {cudaErrorNotReady, "device not ready"},
        {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
        {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
        {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
        {cudaErrorAssert, "device-side assert triggered"},
        {cudaErrorHostMemoryAlreadyRegistered,
         "part or all of the requested memory range is already mapped"},
        {cudaErrorHostMemoryNotRegistered,
         "pointer does not correspond to a registered memory region"},
        {cudaErrorMisalignedAddress, "misaligned address"},
        {cudaErrorLaunchFailure, "unspecified launch failure"},
        {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
        {cudaErrorNotPermitted, "operation not permitted"},
        {cudaErrorNotSupported, "operation not supported"},
        {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
        {cudaErrorStreamCaptureInvalidated,
         "operation failed due to a previous error during capture"},
        {cudaErrorStreamCaptureMerge,
         "operation would result in a merge of separate capture sequences"},
        {cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"},
        {cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"},
        {cudaErrorStreamCaptureIsolation,
         "dependency created on uncaptured work in another stream"},
        {cudaErrorStreamCaptureImplicit,
         "operation would make the legacy stream depend on a capturing blocking stream"},
        {cudaErrorCapturedEvent,
         "operation not permitted on an event last recorded in a capturing stream"},
        {cudaErrorGraphExecUpdateFailure, "the graph update was not performed"},
        {cudaErrorUnknown, "unknown error"},
    };
    for (const auto& [code, text] : texts) {
        if (code == error) {
            return text;
        }
    }
    return cudaGetErrorName(error);
}

cudaError_t cudaPeekAtLastError() {
    api_call(THIS_QUERY, [] {
        if (last_error() != cudaSuccess) {
            notify(ErrorRead{});
        }
    });
    return last_error();
}

cudaError_t cudaGetLastError() {
    const cudaError_t error = cudaPeekAtLastError();
    last_error() = cudaSuccess;
    return error;
}
