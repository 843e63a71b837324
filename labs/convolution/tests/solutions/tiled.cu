#include "problem.h"

#include <cuda_runtime.h>

// A thread for each pixel that is loaded, so those of the halo compute nothing. The filter is in
// shared memory too.
__global__ void convolve(Problem p, int inner) {
    __shared__ float pixels[32][32];
    __shared__ float weights[widest_filter][widest_filter];
    const int x = static_cast<int>(threadIdx.x);
    const int y = static_cast<int>(threadIdx.y);
    const long row = long{blockIdx.y} * inner + y - p.radius;
    const long column = long{blockIdx.x} * inner + x - p.radius;
    const bool exists = row >= 0 && row < p.rows && column >= 0 && column < p.columns;
    pixels[y][x] = exists ? p.in[row * p.columns + column] : 0;
    const int width = 2 * p.radius + 1;
    if (x < width && y < width) {
        weights[y][x] = p.filter[y * width + x];
    }
    __syncthreads();
    if (exists && min(x, y) >= p.radius && max(x, y) < p.radius + inner) {
        float sum = 0;
        for (int j = 0; j < width; ++j) {
            for (int i = 0; i < width; ++i) {
                sum += weights[i][j] * pixels[y - p.radius + i][x - p.radius + j];
            }
        }
        p.out[row * p.columns + column] = sum;
    }
}

void solve(const Problem& p) {
    const int inner = 32 - 2 * p.radius;
    const dim3 blocks((p.columns + inner - 1) / inner, (p.rows + inner - 1) / inner);
    convolve<<<blocks, dim3(32, 32)>>>(p, inner);
}
