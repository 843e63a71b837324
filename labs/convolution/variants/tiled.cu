// A block first copies all the pixels that it needs into shared memory: its own tile, and a halo of
// `radius` pixels on every side. What lies outside the image becomes 0 there, so the loop over the
// filter tests no edges.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr int side = 32;
// A block is `side` threads wide and this many high, so a thread computes four pixels.
constexpr int block_height = 8;

__constant__ float filter[widest_filter * widest_filter];

__global__ void convolve(Problem p) {
    __shared__ float tile[side + 2 * largest_radius][side + 2 * largest_radius];
    const std::int64_t top = std::int64_t{blockIdx.y} * side;
    const std::int64_t left = std::int64_t{blockIdx.x} * side;
    const unsigned with_halo = side + 2 * p.radius;
    for (unsigned y = threadIdx.y; y < with_halo; y += block_height) {
        for (unsigned x = threadIdx.x; x < with_halo; x += side) {
            const std::int64_t r = top - p.radius + y;
            const std::int64_t c = left - p.radius + x;
            const bool is_inside = r >= 0 && r < p.rows && c >= 0 && c < p.columns;
            tile[y][x] = is_inside ? p.in[r * p.columns + c] : 0;
        }
    }
    __syncthreads();

    const int width = 2 * p.radius + 1;
    const unsigned x = threadIdx.x;
    for (unsigned y = threadIdx.y; y < side && top + y < p.rows && left + x < p.columns;
         y += block_height) {
        float sum = 0;
        for (int i = 0; i < width; ++i) {
            for (int j = 0; j < width; ++j) {
                sum += filter[i * width + j] * tile[y + i][x + j];
            }
        }
        p.out[(top + y) * p.columns + left + x] = sum;
    }
}

} // namespace

void solve(const Problem& problem) {
    const std::size_t width = 2 * problem.radius + 1;
    gpulab::check(cudaMemcpyToSymbolAsync(filter, problem.filter, width * width * sizeof(float), 0,
                                          cudaMemcpyDeviceToDevice),
                  "cudaMemcpyToSymbolAsync");
    const dim3 blocks(gpulab::blocks_for(problem.columns, side),
                      gpulab::blocks_for(problem.rows, side));
    gpulab::launch(convolve, {blocks, dim3(side, block_height)}, problem);
}
