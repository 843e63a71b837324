// The tree in shared memory again, but each step adds the upper half of the array to the lower
// half. Neighbouring threads use neighbouring words, which are in different banks.
#include "passes.cuh"

namespace {

__global__ void sum_blocks(const float* x, std::uint64_t n, float* sums) {
    __shared__ float partial[threads];
    const std::uint64_t i = gpulab::global_thread();
    partial[threadIdx.x] = i < n ? x[i] : 0;
    for (unsigned half = threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            partial[threadIdx.x] += partial[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = partial[0];
    }
}

} // namespace

void solve(const Problem& problem) {
    sum_in_passes(sum_blocks, problem);
}
