// Each block counts into a private histogram in shared memory, and adds that to the global one at
// the end. A block makes 256 global atomic additions however many bytes it counts, so it should
// count many.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;
constexpr unsigned bytes_per_block = 64 * threads;

__global__ void count_bytes(Problem p) {
    __shared__ unsigned counts[bins];
    for (unsigned bin = threadIdx.x; bin < bins; bin += threads) {
        counts[bin] = 0;
    }
    __syncthreads();
    for (std::uint64_t i = gpulab::global_thread(); i < p.n; i += gpulab::grid_threads()) {
        atomicAdd(&counts[p.x[i]], 1U);
    }
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < bins; bin += threads) {
        atomicAdd(&p.counts[bin], counts[bin]);
    }
}

} // namespace

void solve(const Problem& problem) {
    gpulab::clear(problem.counts, bins);
    count_bytes<<<gpulab::blocks_for(problem.n, bytes_per_block), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
