// Streams and events that destroy themselves.
#pragma once

#include <gpulab/kernel.h>

#include <memory>

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline Stream make_stream() {
    cudaStream_t stream = nullptr;
    gpulab::check(cudaStreamCreate(&stream), "cudaStreamCreate");
    return {stream, cudaStreamDestroy};
}

inline Event make_event(unsigned flags) {
    cudaEvent_t event = nullptr;
    gpulab::check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
    return {event, cudaEventDestroy};
}
