#include "problem.h"

#include <cuda_runtime.h>

// Each thread starts with two elements, and each block ends with one atomic addition.
__global__ void sum_blocks(const float* x, size_t n, float* sum) {
    __shared__ float partial[64];
    const unsigned t = threadIdx.x;
    const size_t i = (size_t)blockIdx.x * 128 + t;
    partial[t] = (i < n ? x[i] : 0) + (i + 64 < n ? x[i + 64] : 0);
    __syncthreads();
    for (unsigned s = 32; s > 0; s >>= 1) {
        if (t < s) {
            partial[t] += partial[t + s];
        }
        __syncthreads();
    }
    if (t == 0) {
        atomicAdd(sum, partial[0]);
    }
}

void solve(const Problem& p) {
    cudaMemset(p.sum, 0, sizeof(float));
    sum_blocks<<<(p.n + 127) / 128, 64>>>(p.x, p.n, p.sum);
}
