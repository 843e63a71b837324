// Exercise vector_add/thread_per_element: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

__global__ void add(Problem p) {
    // TODO: find this thread's index i. If element i exists, set p.c[i].
}

void solve(const Problem& p) {
    const unsigned threads = 256;
    // TODO: enough blocks to give each of the p.n elements a thread.
    const unsigned blocks = 1;
    add<<<blocks, threads>>>(p);
}
