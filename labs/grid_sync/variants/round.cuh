// One round of the stencil, for the variants that differ only in how they wait for it to end.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

// The rounds write `cells` and `spare` in turn, in the order that makes the last write `cells`.
__device__ inline std::uint32_t* ring_written_by(const Problem& problem, unsigned round) {
    return (problem.rounds - round) % 2 == 1 ? problem.cells : problem.spare;
}

__device__ inline void do_round(const Problem& problem, unsigned round) {
    const std::uint32_t* now = round == 0 ? problem.start : ring_written_by(problem, round - 1);
    std::uint32_t* next = ring_written_by(problem, round);
    const std::uint64_t n = problem.n;
    const std::uint64_t threads = std::uint64_t{gridDim.x} * blockDim.x;
    for (std::uint64_t i = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n;
         i += threads) {
        next[i] = mix(now[i], now[i + 1 == n ? 0 : i + 1], now[n - 1 - i], round);
    }
}

// The blocks asked for, or else a thread for each cell, as far as the device holds them at once.
inline unsigned choose_blocks(const Problem& problem, unsigned resident) {
    const unsigned blocks = problem.blocks != 0
                                ? problem.blocks
                                : std::min(gpulab::blocks_for(problem.n, problem.block), resident);
    gpulab::report_metric("blocks", blocks);
    return blocks;
}
