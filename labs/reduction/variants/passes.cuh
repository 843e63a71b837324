// The launches of the variants whose kernel gives one sum for each block.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

constexpr unsigned threads = 256;

// Block b writes the sum of its `threads` elements of x to sums[b].
using SumBlocks = void (*)(const float* x, std::uint64_t n, float* sums);

// Sums the blocks' sums with the same kernel, again and again, until one is left.
inline void sum_in_passes(SumBlocks kernel, const Problem& problem) {
    const float* x = problem.x;
    std::uint64_t n = problem.n;
    do {
        const unsigned blocks = gpulab::blocks_for(n, threads);
        float* sums = blocks == 1 ? problem.sum : gpulab::scratch<float>(blocks);
        gpulab::launch(kernel, {blocks, threads}, x, n, sums);
        x = sums;
        n = blocks;
    } while (n > 1);
}
