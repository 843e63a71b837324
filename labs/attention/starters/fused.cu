// Exercise attention/fused: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 64; // one for each query
constexpr unsigned tile_keys = 32;

// With the dimension as a constant, a thread's arrays can stay in registers.
template <unsigned Dimension>
__global__ void attend(Problem p) {
    // TODO: declare __shared__ tiles of K and V.
    // TODO: load this thread's query, if it exists. Start its largest score, total and sums.
    for (unsigned first = 0; first < p.length; first += tile_keys) {
        // TODO: copy the tiles. Threads that have no query must still help, and reach the barriers.
        // TODO: for each key that the query may see, find the score, rescale, and add the value.
    }
    // TODO: divide the sums by the total, and store them with __float2bfloat16.
}

void solve(const Problem& p) {
    const dim3 blocks((p.length + threads - 1) / threads, p.heads);
    if (p.dimension == 64) {
        attend<64><<<blocks, threads>>>(p);
    } else {
        attend<128><<<blocks, threads>>>(p);
    }
}
