// A thread for each byte, which adds 1 to that byte's count in global memory. All the threads of
// the GPU share the same 256 counts, and atomic additions to one count have to take turns.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

__global__ void count_bytes(Problem p) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < p.n) {
        atomicAdd(&p.counts[p.x[i]], 1U);
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::clear(problem.counts, bins);
    count_bytes<<<gpulab::blocks_for(problem.n, threads), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
