// As naive, but the threads of a warp take 32 neighbouring columns of one row. In every step they
// all read the same item of A, and 32 consecutive items of B.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned side = 32;

__global__ void multiply(Problem p) {
    const std::uint64_t column = blockIdx.x * side + threadIdx.x;
    const std::uint64_t row = blockIdx.y * side + threadIdx.y;
    if (row < p.m && column < p.n) {
        float sum = 0;
        for (std::uint64_t d = 0; d < p.k; ++d) {
            sum += p.a[row * p.k + d] * p.b[d * p.n + column];
        }
        p.c[row * p.n + column] = sum;
    }
}

} // namespace

void solve(const Problem& problem) {
    const dim3 blocks(gpulab::blocks_for(problem.n, side), gpulab::blocks_for(problem.m, side));
    gpulab::launch(multiply, {blocks, dim3(side, side)}, problem);
}
