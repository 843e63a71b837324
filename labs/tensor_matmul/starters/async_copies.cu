// Exercise tensor_matmul/async_copies: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr unsigned side = 32; // of a block's tile. Each of its four warps has 16 x 16 items.

// Starts to copy the part of a matrix that begins at [top][left].
__device__ void start_copy(bf16 (&tile)[side][side], const bf16* matrix, size_t rows,
                           size_t columns, unsigned top, unsigned left) {
    // TODO: give each thread a piece of 8 items. If it lies inside the matrix, and `columns` is a
    // multiple of 8, copy it with __pipeline_memcpy_async. Otherwise copy it item by item.
}

__global__ void multiply(Problem p) {
    // TODO: declare two stages of tiles, start the copies into the first, and commit them.
    for (unsigned first = 0; first < p.k; first += side) {
        // TODO: wait for this step's copies, and for the other threads.
        // TODO: start the next step's copies into the other stage, and commit them.
        // TODO: multiply this step's tiles, as in your solution of wmma.
    }
    // TODO: store the sums.
}

void solve(const Problem& p) {
    const dim3 blocks((p.n + side - 1) / side, (p.m + side - 1) / side);
    multiply<<<blocks, 128>>>(p);
}
