// Moves a block's tile through shared memory, for the two variants that differ only in its width.
#pragma once

#include "tiles.cuh"

template <unsigned Width>
__device__ void transpose_through(float (&tile)[side][Width], const Problem& p) {
    const Corner corner = tile_corner(p);
    const unsigned x = threadIdx.x;
    // x runs along a row of the input.
    for (unsigned y = threadIdx.y; y < side; y += block_height) {
        if (corner.row + y < p.rows && corner.column + x < p.columns) {
            tile[y][x] = p.in[(corner.row + y) * p.columns + corner.column + x];
        }
    }
    __syncthreads();
    // Now x runs along a row of the output, which is a column of the tile.
    for (unsigned y = threadIdx.y; y < side; y += block_height) {
        if (corner.row + x < p.rows && corner.column + y < p.columns) {
            p.out[(corner.column + y) * p.rows + corner.row + x] = tile[x][y];
        }
    }
}
