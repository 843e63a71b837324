// A thread's share of the answers, and how the shares are put together.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

namespace outlinks {

constexpr unsigned warp_lanes = 32;

struct Tally {
    unsigned long long total = 0;
    unsigned most = 0;

    __device__ void add(unsigned mutual) {
        total += mutual;
        most = mutual > most ? mutual : most;
    }
};

inline void clear_answers(const Problem& problem) {
    gpulab::check(cudaMemsetAsync(problem.total, 0, sizeof *problem.total), "cudaMemsetAsync");
    gpulab::check(cudaMemsetAsync(problem.max_pair, 0, sizeof *problem.max_pair),
                  "cudaMemsetAsync");
}

__device__ inline void publish(const Problem& problem, const Tally& tally) {
    atomicAdd(problem.total, tally.total);
    atomicMax(problem.max_pair, static_cast<unsigned long long>(tally.most));
}

// Every thread of the warp must call this, in a 1-D block. The last warp need not be full.
__device__ inline void publish_per_warp(const Problem& problem, Tally tally) {
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned lanes = min(warp_lanes, blockDim.x - (threadIdx.x - lane));
    const unsigned mask = ~0U >> (warp_lanes - lanes);
    for (unsigned distance = warp_lanes / 2; distance > 0; distance /= 2) {
        const int other = static_cast<int>(min(lane + distance, lanes - 1));
        const unsigned long long total = __shfl_sync(mask, tally.total, other);
        tally.total += lane + distance < lanes ? total : 0;
        tally.most = max(tally.most, __shfl_sync(mask, tally.most, other));
    }
    if (lane == 0) {
        publish(problem, tally);
    }
}

} // namespace outlinks
