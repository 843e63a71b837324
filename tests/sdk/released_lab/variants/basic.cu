// A thread for each element. The last block reaches past the end, so its spare threads do nothing.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

__global__ void scale_and_add(Problem p) {
    const std::uint64_t i = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < p.n) {
        p.z[i] = p.a * p.x[i] + p.y[i];
    }
}

} // namespace

void solve(const Problem& p) {
    const unsigned blocks = gpulab::blocks_for(p.n, p.block); // n / block, rounded up
    scale_and_add<<<blocks, p.block>>>(p);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
