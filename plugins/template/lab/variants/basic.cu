#include "problem.h"

#include <gpulab/kernel.h>

static __global__ void scale_and_add(Problem p) {
    const std::uint64_t i = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < p.n) {
        p.z[i] = p.a * p.x[i] + p.y[i];
    }
}

void solve(const Problem& p) {
    scale_and_add<<<gpulab::blocks_for(p.n, 256), 256>>>(p);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
