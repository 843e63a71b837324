// The grid is sized for the GPU, not for the vectors. Each thread adds one element, jumps ahead by
// the number of threads in the grid, and repeats. In every round, neighbouring threads still take
// neighbouring elements.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;
constexpr unsigned blocks_per_multiprocessor = 8;

__global__ void add(Problem p) {
    const std::uint64_t first = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::uint64_t stride = std::uint64_t{gridDim.x} * blockDim.x;
    for (std::uint64_t i = first; i < p.n; i += stride) {
        p.c[i] = p.a[i] + p.b[i];
    }
}

} // namespace

void solve(const Problem& problem) {
    add<<<blocks_per_multiprocessor * gpulab::multiprocessors(), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
