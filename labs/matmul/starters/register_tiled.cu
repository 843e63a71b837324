// Exercise matmul/register_tiled: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned block_side = 16; // in threads
constexpr unsigned per_thread = 4;  // rows of C, and columns
constexpr unsigned side = block_side * per_thread;
constexpr unsigned depth = 16;

__global__ void multiply(Problem p) {
    // TODO: declare a __shared__ tile of side x depth for A, and one of depth x side for B.
    // TODO: declare this thread's per_thread x per_thread sums.
    for (size_t first = 0; first < p.k; first += depth) {
        // TODO: copy the tiles. Each thread now copies several items.
        // TODO: for each step along the tiles, load this thread's items of A and of B into local
        // variables, and add the product of each pair to its sum.
    }
    // TODO: store the sums whose items of C exist.
}

void solve(const Problem& p) {
    const dim3 blocks((p.n + side - 1) / side, (p.m + side - 1) / side);
    multiply<<<blocks, dim3(block_side, block_side)>>>(p);
}
