// Exercise reduction/shuffle: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

__global__ void sum_blocks(Problem p) {
    // TODO: load this thread's element, or 0 if it is beyond p.n.
    // TODO: add up each warp's values with __shfl_down_sync.
    // TODO: add up the warps' sums, and add the result to *p.sum.
}

void solve(const Problem& p) {
    // TODO: *p.sum starts as garbage.
    sum_blocks<<<(p.n + threads - 1) / threads, threads>>>(p);
}
