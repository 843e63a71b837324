#include "problem.h"

#include <cuda_runtime.h>

__global__ void add(const float* a, const float* b, float* c, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    c[i] = a[i] + b[i];
}

// Blocks of 100 end in a partial warp, and most of them do not start on a sector.
void solve(const Problem& p) {
    add<<<p.n / 100 + 1, 100>>>(p.a, p.b, p.c, p.n);
}
