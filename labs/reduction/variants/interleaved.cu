// Each block adds its elements as a tree in shared memory: first neighbours, then sums that are 2
// apart, then 4 apart, and so on. The threads of a warp therefore use addresses that are 2, 4, 8...
// words apart. Those fall into few banks, and the accesses to one bank have to take turns.
#include "passes.cuh"

namespace {

__global__ void sum_blocks(const float* x, std::uint64_t n, float* sums) {
    __shared__ float partial[threads];
    const std::uint64_t i = gpulab::global_thread();
    partial[threadIdx.x] = i < n ? x[i] : 0;
    for (unsigned stride = 1; stride < threads; stride *= 2) {
        __syncthreads();
        const unsigned left = 2 * stride * threadIdx.x;
        if (left < threads) {
            partial[left] += partial[left + stride];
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
