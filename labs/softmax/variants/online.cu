// Two passes over a row, and not three. Each thread keeps its total relative to the largest item
// that it has seen, and rescales the total when a larger one comes. The kernel is in online.cuh.
#include "online.cuh"
#include "problem.h"

void solve(const Problem& problem) {
    constexpr unsigned threads = 256;
    gpulab::launch(online_softmax<threads>, {problem.rows, threads}, problem);
}
