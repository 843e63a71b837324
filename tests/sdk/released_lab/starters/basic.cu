// Exercise saxpy/basic: problem.h states the task, and README.md explains it.
#include "problem.h"

__global__ void scale_and_add(Problem p) {
    // TODO: find this thread's i, and set p.z[i].
}

void solve(const Problem& p) {
    // TODO: enough blocks to cover p.n.
    scale_and_add<<<1, p.block>>>(p);
}
