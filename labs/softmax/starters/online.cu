// Exercise softmax/online: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

__global__ void softmax(Problem p) {
    // TODO: in one loop over this thread's items, keep both the largest and the total.
    // What happens if the first item is -infinity?
    // TODO: join the threads' pairs into one for the row.
    // TODO: read the items again, and store the results.
}

void solve(const Problem& p) {
    softmax<<<p.rows, threads>>>(p);
}
