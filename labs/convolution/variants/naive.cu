// Each thread computes one pixel. For every weight, it loads that weight and a pixel from global
// memory.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr int block_width = 32;
constexpr int block_height = 16;

__global__ void convolve(Problem p) {
    const std::int64_t column = blockIdx.x * block_width + threadIdx.x;
    const std::int64_t row = blockIdx.y * block_height + threadIdx.y;
    if (row >= p.rows || column >= p.columns) {
        return;
    }
    const int width = 2 * p.radius + 1;
    float sum = 0;
    for (int i = 0; i < width; ++i) {
        for (int j = 0; j < width; ++j) {
            const std::int64_t r = row - p.radius + i;
            const std::int64_t c = column - p.radius + j;
            if (r >= 0 && r < p.rows && c >= 0 && c < p.columns) {
                sum += p.filter[i * width + j] * p.in[r * p.columns + c];
            }
        }
    }
    p.out[row * p.columns + column] = sum;
}

} // namespace

void solve(const Problem& problem) {
    const dim3 blocks(gpulab::blocks_for(problem.columns, block_width),
                      gpulab::blocks_for(problem.rows, block_height));
    gpulab::launch(convolve, {blocks, dim3(block_width, block_height)}, problem);
}
