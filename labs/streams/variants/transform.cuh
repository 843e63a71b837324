// The kernel of every variant.
#pragma once

#include <gpulab/kernel.h>

namespace {

__global__ void transform(float* items, std::uint64_t count) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < count) {
        items[i] = 2 * items[i] + 1;
    }
}

inline void launch_transform(float* items, std::uint64_t count, cudaStream_t stream) {
    constexpr unsigned threads = 256;
    transform<<<gpulab::blocks_for(count, threads), threads, 0, stream>>>(items, count);
    gpulab::check(cudaGetLastError(), "kernel launch");
}

} // namespace
