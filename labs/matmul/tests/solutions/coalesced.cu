#include "problem.h"

#include <cuda_runtime.h>

// A grid of one dimension, whose warps may straddle two rows. It adds from the far end.
__global__ void product(const float* a, const float* b, float* c, size_t m, size_t n, size_t k) {
    const size_t item = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (item >= m * n) {
        return;
    }
    float sum = 0;
    for (size_t d = k; d-- > 0;) {
        sum = fmaf(a[item / n * k + d], b[d * n + item % n], sum);
    }
    c[item] = sum;
}

void solve(const Problem& p) {
    product<<<(p.m * p.n + 127) / 128, 128>>>(p.a, p.b, p.c, p.m, p.n, p.k);
}
