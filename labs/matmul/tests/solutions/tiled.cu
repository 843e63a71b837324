#include "problem.h"

#include <cuda_runtime.h>

// The smallest tile that passes. At the edges it loads the last row or column again.
__global__ void product(const float* a, const float* b, float* c, size_t m, size_t n, size_t k) {
    __shared__ float left[64];
    __shared__ float right[64];
    const unsigned x = threadIdx.x % 8;
    const unsigned y = threadIdx.x / 8;
    const size_t row = blockIdx.x * 8 + y;
    const size_t column = blockIdx.y * 8 + x;
    float sum = 0;
    for (size_t start = 0; start < k; start += 8) {
        __syncthreads();
        left[threadIdx.x] = a[min(row, m - 1) * k + min(start + x, k - 1)];
        right[threadIdx.x] = b[min(start + y, k - 1) * n + min(column, n - 1)];
        __syncthreads();
        for (unsigned d = 0; d < 8 && start + d < k; ++d) {
            sum += left[8 * y + d] * right[8 * d + x];
        }
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}

void solve(const Problem& p) {
    product<<<dim3((p.m + 7) / 8, (p.n + 7) / 8), 64>>>(p.a, p.b, p.c, p.m, p.n, p.k);
}
