// As naive, with the filter in constant memory. All threads of a warp want the same weight at the
// same time, which is the case that the constant cache serves best. Half of the global loads go.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr int block_width = 32;
constexpr int block_height = 16;

__constant__ float filter[widest_filter * widest_filter];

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
                sum += filter[i * width + j] * p.in[r * p.columns + c];
            }
        }
    }
    p.out[row * p.columns + column] = sum;
}

} // namespace

void solve(const Problem& problem) {
    const std::size_t width = 2 * problem.radius + 1;
    gpulab::check(cudaMemcpyToSymbolAsync(filter, problem.filter, width * width * sizeof(float), 0,
                                          cudaMemcpyDeviceToDevice),
                  "cudaMemcpyToSymbolAsync");
    const dim3 blocks(gpulab::blocks_for(problem.columns, block_width),
                      gpulab::blocks_for(problem.rows, block_height));
    gpulab::launch(convolve, {blocks, dim3(block_width, block_height)}, problem);
}
