#include "problem.h"

#include <cuda_runtime.h>

// One byte for each thread, in the largest block that there is.
__global__ void count_bytes(const unsigned char* x, size_t n, unsigned* counts) {
    __shared__ unsigned mine[256];
    const unsigned t = threadIdx.x;
    if (t < 256) {
        mine[t] = 0;
    }
    __syncthreads();
    if (const size_t i = (size_t)blockIdx.x * 1024 + t; i < n) {
        atomicAdd(mine + x[i], 1);
    }
    __syncthreads();
    if (t < 256 && mine[t] > 0) {
        atomicAdd(counts + t, mine[t]);
    }
}

void solve(const Problem& p) {
    cudaMemset(p.counts, 0, 256 * sizeof(unsigned));
    count_bytes<<<(p.n + 1023) / 1024, 1024>>>(p.x, p.n, p.counts);
}
