// Exercise vector_add/grid_stride: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

__global__ void add(Problem p) {
    // TODO: a loop. There may be far more elements than threads.
}

void solve(const Problem& p) {
    add<<<64, 256>>>(p);
}
