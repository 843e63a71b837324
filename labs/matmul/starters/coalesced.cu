// Exercise matmul/coalesced: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

__global__ void multiply(Problem p) {
    // TODO: find this thread's row and column of C. Which of the two should threadIdx.x choose?
    // TODO: if that item exists, add up its k products and store the sum.
}

void solve(const Problem& p) {
    // TODO: launch enough blocks to cover C.
    multiply<<<1, dim3(32, 32)>>>(p);
}
