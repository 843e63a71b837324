// Exercise histogram/privatized: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

__global__ void count_bytes(Problem p) {
    // TODO: declare `bins` counts in __shared__ memory, and set them to 0.
    // TODO: count this block's share of the bytes there.
    // TODO: add the block's counts to p.counts.
}

void solve(const Problem& p) {
    // TODO: p.counts starts as garbage.
    count_bytes<<<32, 256>>>(p);
}
