// Exercise softmax/block_per_row: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

__global__ void softmax(Problem p) {
    // TODO: find the largest of this thread's items, and then of the whole row.
    // TODO: add up expf(item - largest), for this thread and then for the whole row.
    // TODO: store expf(item - largest) / total for each of this thread's items.
}

void solve(const Problem& p) {
    softmax<<<p.rows, threads>>>(p);
}
