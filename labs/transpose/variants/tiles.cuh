// A block for each square tile of the input. The tiles are numbered along a grid of one dimension,
// because a grid's second dimension ends at 65,535 blocks, and a matrix may need more.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

constexpr unsigned side = 32;
// A block is `side` threads wide and this many high, so a thread moves four elements.
constexpr unsigned block_height = 8;

struct Corner {
    std::uint64_t row;
    std::uint64_t column;
};

// Where this block's tile starts in the input.
__device__ inline Corner tile_corner(const Problem& p) {
    const auto tiles_across = static_cast<unsigned>((p.columns + side - 1) / side);
    return {std::uint64_t{blockIdx.x / tiles_across} * side,
            std::uint64_t{blockIdx.x % tiles_across} * side};
}

inline gpulab::Shape block_per_tile(const Problem& p) {
    const std::uint64_t tiles_down = gpulab::blocks_for(p.rows, side);
    const std::uint64_t tiles = tiles_down * gpulab::blocks_for(p.columns, side);
    return {gpulab::blocks_for(tiles, 1), dim3(side, block_height)};
}
