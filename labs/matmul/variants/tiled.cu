// A block computes a tile of C. It walks along k, and at each stop copies one tile of A and one of
// B into shared memory. Every item that it loads is then used by 32 threads.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned side = 32;

__global__ void multiply(Problem p) {
    __shared__ float a_tile[side][side];
    __shared__ float b_tile[side][side];
    const unsigned x = threadIdx.x;
    const unsigned y = threadIdx.y;
    const std::uint64_t column = blockIdx.x * side + x;
    const std::uint64_t row = blockIdx.y * side + y;

    float sum = 0;
    for (std::uint64_t first = 0; first < p.k; first += side) {
        // Outside a matrix the tile holds zeros, which add nothing to a sum.
        a_tile[y][x] = row < p.m && first + x < p.k ? p.a[row * p.k + first + x] : 0;
        b_tile[y][x] = first + y < p.k && column < p.n ? p.b[(first + y) * p.n + column] : 0;
        __syncthreads(); // the tiles are complete
        for (unsigned d = 0; d < side; ++d) {
            sum += a_tile[y][d] * b_tile[d][x];
        }
        __syncthreads(); // no thread needs them any more
    }
    if (row < p.m && column < p.n) {
        p.c[row * p.n + column] = sum;
    }
}

} // namespace

void solve(const Problem& problem) {
    const dim3 blocks(gpulab::blocks_for(problem.n, side), gpulab::blocks_for(problem.m, side));
    gpulab::launch(multiply, {blocks, dim3(side, side)}, problem);
}
