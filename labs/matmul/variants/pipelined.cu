// The kernel is in pipelined.cuh, because split_precision uses it too.
#include "pipelined.cuh"

void solve(const Problem& problem) {
    fp32::launch(problem);
}
