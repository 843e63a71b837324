// The threads of a warp can read each other's registers, so a warp adds its 32 elements with no
// shared memory and no barrier. Only one sum for each warp goes through shared memory, and the
// block waits at one barrier instead of eight.
#include "passes.cuh"

namespace {

constexpr unsigned warps = threads / 32;

// Lane 0 gets the sum. All 32 lanes must call this.
__device__ float sum_of_warp(float value) {
    for (unsigned half = 16; half > 0; half /= 2) {
        value += __shfl_down_sync(0xffffffff, value, half);
    }
    return value;
}

__global__ void sum_blocks(const float* x, std::uint64_t n, float* sums) {
    __shared__ float warp_sums[warps];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = threadIdx.x / 32;
    const std::uint64_t i = gpulab::global_thread();

    float sum = sum_of_warp(i < n ? x[i] : 0);
    if (lane == 0) {
        warp_sums[warp] = sum;
    }
    __syncthreads();
    if (warp == 0) {
        sum = sum_of_warp(lane < warps ? warp_sums[lane] : 0);
        if (lane == 0) {
            sums[blockIdx.x] = sum;
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    sum_in_passes(sum_blocks, problem);
}
