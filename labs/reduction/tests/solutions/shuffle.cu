#include "problem.h"

#include <cuda_runtime.h>

// No shared memory: each warp ends with an atomic addition.
__global__ void sum_warps(const float* x, size_t n, float* sum) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? x[i] : 0;
    for (int mask = 1; mask < 32; mask <<= 1) {
        value += __shfl_xor_sync(0xffffffff, value, mask);
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(sum, value);
    }
}

void solve(const Problem& p) {
    cudaMemset(p.sum, 0, sizeof(float));
    sum_warps<<<(p.n + 1023) / 1024, 1024>>>(p.x, p.n, p.sum);
}
