// Exercise matmul/tiled: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned side = 32;

__global__ void multiply(Problem p) {
    // TODO: declare a __shared__ tile for A, and one for B.
    for (size_t first = 0; first < p.k; first += side) {
        // TODO: copy one item into each tile, or a zero if the matrix has no such item.
        // TODO: add the tiles' products to this thread's sum. Where are barriers needed?
    }
    // TODO: store the sum, if this thread's item of C exists.
}

void solve(const Problem& p) {
    const dim3 blocks((p.n + side - 1) / side, (p.m + side - 1) / side);
    multiply<<<blocks, dim3(side, side)>>>(p);
}
