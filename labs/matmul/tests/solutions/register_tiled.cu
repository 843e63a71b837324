#include "problem.h"

#include <cuda_runtime.h>

// The smallest square that passes, with each thread's items side by side.
__global__ void product(Problem p) {
    __shared__ float left[64][17];
    __shared__ float right[16][64];
    const unsigned x = threadIdx.x % 16;
    const unsigned y = threadIdx.x / 16;
    const size_t top = size_t{blockIdx.y} * 64;
    const size_t side = size_t{blockIdx.x} * 64;
    float sums[16] = {};
    for (size_t start = 0; start < p.k; start += 16) {
        __syncthreads();
        for (unsigned i = 0; i < 64; i += 16) {
            left[i + y][x] =
                top + i + y < p.m && start + x < p.k ? p.a[(top + i + y) * p.k + start + x] : 0;
            right[y][i + x] =
                start + y < p.k && side + i + x < p.n ? p.b[(start + y) * p.n + side + i + x] : 0;
        }
        __syncthreads();
        for (unsigned d = 0; d < 16; ++d) {
            for (unsigned i = 0; i < 16; ++i) {
                sums[i] += left[4 * y + i / 4][d] * right[d][4 * x + i % 4];
            }
        }
    }
    for (unsigned i = 0; i < 16; ++i) {
        const size_t row = top + (4 * y + i / 4);
        const size_t column = side + (4 * x + i % 4);
        if (row < p.m && column < p.n) {
            p.c[row * p.n + column] = sums[i];
        }
    }
}

void solve(const Problem& p) {
    product<<<dim3((p.n + 63) / 64, (p.m + 63) / 64), 256>>>(p);
}
