// Exercise tensor_matmul/wmma: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr unsigned side = 32; // of a block's tile. Each of its four warps has 16 x 16 items.

__global__ void multiply(Problem p) {
    // TODO: declare __shared__ __align__(32) tiles: bf16 for A and B, and float for C.
    // TODO: declare this warp's fragment of sums, and fill it with zeros.
    for (unsigned first = 0; first < p.k; first += side) {
        // TODO: copy the tiles of A and B, with zeros for the items that do not exist.
        // TODO: load fragments from the tiles, and multiply them. Where are barriers needed?
    }
    // TODO: store the fragment into C's tile. Then round and store the items that exist.
}

void solve(const Problem& p) {
    const dim3 blocks((p.n + side - 1) / side, (p.m + side - 1) / side);
    multiply<<<blocks, 128>>>(p);
}
