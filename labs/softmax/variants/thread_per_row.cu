// A thread goes along its row three times: for the largest item, for the total, and to store. The
// lanes of a warp are a whole row apart, so no access is coalesced.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 64;

__global__ void softmax(Problem p) {
    const std::uint64_t row = gpulab::global_thread();
    if (row >= p.rows) {
        return;
    }
    const float* x = p.x + row * p.columns;
    float* y = p.y + row * p.columns;
    float largest = -INFINITY;
    for (unsigned c = 0; c < p.columns; ++c) {
        largest = fmaxf(largest, x[c]);
    }
    float total = 0;
    for (unsigned c = 0; c < p.columns; ++c) {
        total += __expf(x[c] - largest);
    }
    const float share = 1 / total;
    for (unsigned c = 0; c < p.columns; ++c) {
        y[c] = __expf(x[c] - largest) * share;
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(softmax, {gpulab::blocks_for(problem.rows, threads), threads}, problem);
}
