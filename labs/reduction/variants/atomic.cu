// Every thread adds its element to the one sum. atomicAdd keeps two threads from overwriting each
// other's work, but it does so by making them take turns, so nothing is added in parallel.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

__global__ void add_to_sum(Problem p) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < p.n) {
        atomicAdd(p.sum, p.x[i]);
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::clear(problem.sum);
    add_to_sum<<<gpulab::blocks_for(problem.n, threads), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
