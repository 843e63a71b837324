// Exercise reduction/sequential: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

__global__ void sum_blocks(Problem p) {
    // TODO: copy this block's elements into a __shared__ array, with 0 for those beyond p.n.
    // TODO: add the upper half of the array to the lower half, until one sum is left.
    // TODO: let one thread add that sum to *p.sum.
}

void solve(const Problem& p) {
    // TODO: *p.sum starts as garbage.
    sum_blocks<<<(p.n + threads - 1) / threads, threads>>>(p);
}
