#include "problem.h"

#include <cuda_runtime.h>

// The smallest sensible tile, which is turned round on its way into shared memory.
__global__ void transpose(const float* in, float* out, size_t rows, size_t columns) {
    __shared__ float turned[64];
    const size_t top = blockIdx.y * 8;
    const size_t left = blockIdx.x * 8;
    const unsigned x = threadIdx.x % 8;
    const unsigned y = threadIdx.x / 8;
    if (top + y < rows && left + x < columns) {
        turned[8 * x + y] = in[(top + y) * columns + left + x];
    }
    __syncthreads();
    if (left + y < columns && top + x < rows) {
        out[(left + y) * rows + top + x] = turned[threadIdx.x];
    }
}

void solve(const Problem& p) {
    transpose<<<dim3((p.columns + 7) / 8, (p.rows + 7) / 8), 64>>>(p.in, p.out, p.rows, p.columns);
}
