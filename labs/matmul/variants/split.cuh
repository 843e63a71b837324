// Splits each float of A and B into two halves, high + low, and lays them out for split_precision.
//
// A line is a row of A or a column of B, and a band is 128 neighbouring lines. The bands of A come
// first, and then those of B. Both matrices are padded with zeros to whole bands and steps.
//
// A half reaches only from 2^-24 to 2^16. So each line is first scaled by a power of two, which is
// exact, until its largest item is just below 2^15. An item keeps at least 22 of its 24 bits,
// unless it is less than 2^-16 of that largest one.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

#include <cuda_fp16.h>

namespace {
namespace split {

constexpr unsigned band_lines = 128;
constexpr unsigned depth = 16; // items of a line in one step along k

// Eight halves, which a thread moves at once.
using Piece = uint4;

// One step of one band. A line has two pieces of high halves, and then two of low halves.
struct Tile {
    static constexpr unsigned line_pieces = 4;
    Piece pieces[line_pieces][band_lines];
};

struct Factors {
    unsigned a_bands;
    unsigned b_bands;
    unsigned steps;
    unsigned* largest; // of each line, as the bits of a float, which compare as its size does
    Tile* tiles;

    __device__ Tile* band(unsigned index) const { return tiles + std::uint64_t{index} * steps; }
    // The power of two by which a line is scaled.
    __device__ int shift(unsigned line) const {
        return 14 - (static_cast<int>(largest[line] >> 23) - 127);
    }
};

// Gives each thread the items of its line, in the step blockIdx.x of the band blockIdx.y.
__device__ inline void load_line(float (&items)[depth], const Problem& p, const Factors& f) {
    const unsigned first = blockIdx.x * depth;
    if (blockIdx.y >= f.a_bands) {
        const unsigned column = (blockIdx.y - f.a_bands) * band_lines + threadIdx.x;
#pragma unroll
        for (unsigned d = 0; d < depth; ++d) {
            items[d] = first + d < p.k && column < p.n ? p.b[(first + d) * p.n + column] : 0;
        }
        return;
    }
    // A goes through shared memory, so that its loads are coalesced too.
    __shared__ float rows[band_lines][depth + 1];
    const unsigned along = threadIdx.x % depth;
#pragma unroll
    for (unsigned done = 0; done < band_lines; done += band_lines / depth) {
        const unsigned line = done + threadIdx.x / depth;
        const unsigned row = blockIdx.y * band_lines + line;
        rows[line][along] = row < p.m && first + along < p.k ? p.a[row * p.k + first + along] : 0;
    }
    __syncthreads();
#pragma unroll
    for (unsigned d = 0; d < depth; ++d) {
        items[d] = rows[threadIdx.x][d];
    }
}

__global__ void find_largest(Problem p, Factors f) {
    float items[depth];
    load_line(items, p, f);
    float largest = 0;
    for (const float item : items) {
        largest = fmaxf(largest, fabsf(item));
    }
    atomicMax(&f.largest[blockIdx.y * band_lines + threadIdx.x], __float_as_uint(largest));
}

__device__ inline unsigned bits_of(half2 pair) {
    return __half_as_ushort(__low2half(pair)) | unsigned{__half_as_ushort(__high2half(pair))} << 16;
}

__global__ void write_halves(Problem p, Factors f) {
    float items[depth];
    load_line(items, p, f);
    const int shift = f.shift(blockIdx.y * band_lines + threadIdx.x);
    unsigned high[depth / 2];
    unsigned low[depth / 2];
#pragma unroll
    for (std::size_t pair = 0; pair < depth / 2; ++pair) {
        const float x = ldexpf(items[2 * pair], shift);
        const float y = ldexpf(items[2 * pair + 1], shift);
        const half2 rounded = __floats2half2_rn(x, y);
        high[pair] = bits_of(rounded);
        low[pair] = bits_of(__floats2half2_rn(x - __low2float(rounded), y - __high2float(rounded)));
    }
    Tile& tile = f.band(blockIdx.y)[blockIdx.x];
    tile.pieces[0][threadIdx.x] = make_uint4(high[0], high[1], high[2], high[3]);
    tile.pieces[1][threadIdx.x] = make_uint4(high[4], high[5], high[6], high[7]);
    tile.pieces[2][threadIdx.x] = make_uint4(low[0], low[1], low[2], low[3]);
    tile.pieces[3][threadIdx.x] = make_uint4(low[4], low[5], low[6], low[7]);
}

inline Factors make_factors(const Problem& p) {
    Factors f{gpulab::blocks_for(p.m, band_lines), gpulab::blocks_for(p.n, band_lines),
              gpulab::blocks_for(p.k, depth)};
    const std::uint64_t bands = f.a_bands + f.b_bands;
    f.largest = gpulab::scratch<unsigned>(bands * band_lines);
    f.tiles = gpulab::scratch<Tile>(bands * f.steps);
    const gpulab::Shape shape{dim3(f.steps, bands), band_lines};
    gpulab::clear(f.largest, bands * band_lines);
    gpulab::launch(find_largest, shape, p, f);
    gpulab::launch(write_halves, shape, p, f);
    return f;
}

} // namespace split
} // namespace
