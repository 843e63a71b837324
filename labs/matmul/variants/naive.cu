// Each thread computes one item of C. The threads of a warp take 32 different rows, so in every
// step they read 32 items of A that lie a whole row apart, each in a sector of its own.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned side = 32;

__global__ void multiply(Problem p) {
    const std::uint64_t row = blockIdx.x * side + threadIdx.x;
    const std::uint64_t column = blockIdx.y * side + threadIdx.y;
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
    const dim3 blocks(gpulab::blocks_for(problem.m, side), gpulab::blocks_for(problem.n, side));
    gpulab::launch(multiply, {blocks, dim3(side, side)}, problem);
}
