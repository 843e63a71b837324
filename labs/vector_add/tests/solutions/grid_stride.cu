#include "problem.h"

#include <cuda_runtime.h>

__global__ void add(const float* a, const float* b, float* c, size_t n) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < n) {
        c[i] = a[i] + b[i];
        i += blockDim.x * gridDim.x;
    }
}

void solve(const Problem& p) {
    int multiprocessors = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    add<<<32 * multiprocessors, 256>>>(p.a, p.b, p.c, p.n);
}
