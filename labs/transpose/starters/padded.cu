// Exercise transpose/padded: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

// TODO: bring your solution of transpose/tiled here, and remove its bank conflicts.
__global__ void transpose(Problem p) {}

void solve(const Problem& p) {
    transpose<<<1, 1>>>(p);
}
