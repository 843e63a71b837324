// One thread adds one pair of floats. Neighbouring threads take neighbouring elements, so the 32
// threads of a warp read 128 consecutive bytes, and no byte that memory delivers is wasted.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

__global__ void add(Problem p) {
    // Without the cast, the product would be computed in 32 bits and could overflow.
    const std::uint64_t i = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < p.n) { // the last block may have more threads than elements
        p.c[i] = p.a[i] + p.b[i];
    }
}

} // namespace

void solve(const Problem& problem) {
    add<<<gpulab::blocks_for(problem.n, threads), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
