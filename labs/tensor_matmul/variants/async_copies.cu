// In mma, a block's tensor cores rest while it waits for its tiles. Here the tiles of the next
// three steps are already on their way, by cp.async, which copies from global to shared memory
// while the thread goes on. They land in a ring of four stages.
#include "problem.h"
#include "warp_tiles.cuh"

#include <cuda_pipeline.h>

namespace {

using namespace warp_tiles;

constexpr unsigned stages = 4;

__global__ void __launch_bounds__(threads, 2) multiply(Problem p) {
    Tiles* const ring = gpulab::dynamic_shared<Tiles>();
    const unsigned steps = (p.k + depth - 1) / depth;
    const auto start_copies = [&](unsigned step) {
        if (step < steps) {
            fill(ring[step % stages], p, step * depth,
                 [](bf16* to, const bf16* from) { __pipeline_memcpy_async(to, from, 16); });
        }
        __pipeline_commit(); // even an empty group, since the wait counts groups
    };

#pragma unroll 1
    for (unsigned step = 0; step < stages - 1; ++step) {
        start_copies(step);
    }
    Sums sums;
    for (unsigned step = 0; step < steps; ++step) {
        __pipeline_wait_prior(stages - 2);
        // After this, every thread's copies have landed, and nobody reads the stage before.
        __syncthreads();
        start_copies(step + stages - 1);
        sums.add_product(ring[step % stages]);
    }
    sums.store(p);
}

} // namespace

void solve(const Problem& problem) {
    gpulab::launch(multiply, {blocks_for(problem), threads, stages * sizeof(Tiles)}, problem);
}
