// Exercise transpose/tiled: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned side = 32;

__global__ void transpose(Problem p) {
    // TODO: copy this block's tile of p.in into a __shared__ array, with threadIdx.x along a row.
    // TODO: write the tile to p.out, with threadIdx.x along a row of p.out.
}

void solve(const Problem& p) {
    const dim3 blocks((p.columns + side - 1) / side, (p.rows + side - 1) / side);
    transpose<<<blocks, dim3(side, side)>>>(p);
}
