// The runtime API's error codes.
#include "../block.h"
#include "../call.h"
#include "../events.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

const char* cudaGetErrorName(cudaError_t error) {
    switch (error) {
#define GPULAB_CASE(name, code, text)                                                              \
    case name:                                                                                     \
        return #name;
        GPULAB_CUDA_ERRORS(GPULAB_CASE)
#undef GPULAB_CASE
    }
    return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
    switch (error) {
#define GPULAB_CASE(name, code, text)                                                              \
    case name:                                                                                     \
        return text;
        GPULAB_CUDA_ERRORS(GPULAB_CASE)
#undef GPULAB_CASE
    }
    return "unrecognized error code";
}

cudaError_t cudaPeekAtLastError() {
    const cudaError_t sticky = api_call(THIS_CALL, [] {
        if (last_error() != cudaSuccess) {
            notify(ErrorRead{});
        }
    });
    return sticky != cudaSuccess ? sticky : last_error();
}

cudaError_t cudaGetLastError() {
    const cudaError_t error = cudaPeekAtLastError();
    last_error() = cudaSuccess;
    return error;
}
