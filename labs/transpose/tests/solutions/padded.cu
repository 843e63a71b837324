#include "problem.h"

#include <cuda_runtime.h>

__global__ void transpose(const float* in, float* out, size_t rows, size_t columns) {
    __shared__ float tile[16][17];
    size_t x = blockIdx.x * 16 + threadIdx.x;
    size_t y = blockIdx.y * 16 + threadIdx.y;
    if (x < columns && y < rows) {
        tile[threadIdx.y][threadIdx.x] = in[y * columns + x];
    }
    __syncthreads();
    x = blockIdx.y * 16 + threadIdx.x;
    y = blockIdx.x * 16 + threadIdx.y;
    if (x < rows && y < columns) {
        out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
    }
}

void solve(const Problem& p) {
    const dim3 blocks((p.columns + 15) / 16, (p.rows + 15) / 16);
    transpose<<<blocks, dim3(16, 16)>>>(p.in, p.out, p.rows, p.columns);
}
