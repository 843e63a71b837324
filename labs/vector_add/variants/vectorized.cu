// Each thread adds four floats, which it loads with one 16-byte instruction for each vector. A GPU
// holds a limited number of threads. Wider loads let those threads ask for four times as many bytes
// at once, which is what it takes to keep the memory busy.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

__global__ void add(Problem p) {
    const std::uint64_t i = gpulab::global_thread();
    if (4 * i + 4 <= p.n) {
        const float4 a = reinterpret_cast<const float4*>(p.a)[i];
        const float4 b = reinterpret_cast<const float4*>(p.b)[i];
        reinterpret_cast<float4*>(p.c)[i] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
        return;
    }
    // If n is no multiple of 4, one thread finds one to three floats left.
    for (std::uint64_t k = 4 * i; k < p.n; ++k) {
        p.c[k] = p.a[k] + p.b[k];
    }
}

} // namespace

void solve(const Problem& problem) {
    add<<<gpulab::blocks_for(problem.n, std::uint64_t{4} * threads), threads>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
