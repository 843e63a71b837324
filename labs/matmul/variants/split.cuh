// Splits each float of A and B into two halves, high + low, and lays them out for split_precision.
//
// A half reaches only from 2^-24 to 2^16, so the items are scaled by powers of two, which is exact:
//
// 1. Each row of B is divided by its weight, which is about its largest item. The matching column
//    of A is multiplied by it. The product stays the same, and now small items make small terms.
// 2. Each line is scaled until its largest item is just below 2^15.
//
// An item keeps at least 22 of its 24 bits, unless it is less than 2^-16 of that largest one.
#pragma once

#include "bands.cuh"

#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

#include <cfloat>

namespace {
namespace split {

constexpr unsigned threads = band_lines;
constexpr unsigned depth = step_items;

// Eight halves, which a thread moves at once.
using Piece = uint4;

// One step of one band. A line has two pieces of high halves, and then two of low halves.
struct Tile {
    static constexpr unsigned line_pieces = 4;
    Piece pieces[line_pieces][band_lines];
};

struct Factors {
    Bands bands;
    float* a_scales;   // of each column of A: the weights
    float* b_scales;   // of each row of B: their inverses
    unsigned* largest; // of each line, as the bits of a float, which compare as its size does
    Tile* tiles;

    __device__ Tile* band(unsigned index) const {
        return tiles + std::uint64_t{index} * bands.steps;
    }
    // The power of two by which a line is scaled.
    __device__ int shift(unsigned line) const {
        return 14 - (static_cast<int>(__ldg(&largest[line]) >> 23) - 127);
    }
};

// A block for each row of B, with those of the padding.
__global__ void weigh_rows(Problem p, Factors f) {
    float largest = FLT_MIN;
    const std::uint64_t columns = blockIdx.x < p.k ? p.n : 0;
#pragma unroll 16
    for (unsigned column = threadIdx.x; column < columns; column += threads) {
        largest = fmaxf(largest, fabsf(p.b[blockIdx.x * p.n + column]));
    }
    for (int distance = 16; distance > 0; distance /= 2) {
        largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, distance));
    }
    __shared__ float of_warps[threads / 32];
    if (threadIdx.x % 32 == 0) {
        of_warps[threadIdx.x / 32] = largest;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        for (const float of_warp : of_warps) {
            largest = fmaxf(largest, of_warp);
        }
        const float weight = ldexpf(1, ilogbf(largest));
        f.a_scales[blockIdx.x] = weight;
        f.b_scales[blockIdx.x] = 1 / weight;
    }
}

__device__ inline void load_weighted(float (&items)[depth], const Problem& p, const Factors& f) {
    const float* scales = blockIdx.y < f.bands.of_a ? f.a_scales : f.b_scales;
    const auto* fours = reinterpret_cast<const float4*>(scales) + blockIdx.x * depth / 4;
    f.bands.load_line(items, p);
#pragma unroll
    for (unsigned d = 0; d < depth; d += 4) {
        const float4 four = __ldg(&fours[d / 4]);
        items[d] *= four.x;
        items[d + 1] *= four.y;
        items[d + 2] *= four.z;
        items[d + 3] *= four.w;
    }
}

__global__ void find_largest(Problem p, Factors f) {
    float items[depth];
    load_weighted(items, p, f);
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
    load_weighted(items, p, f);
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
    const Bands bands(p);
    const unsigned padded_k = bands.steps * depth;
    const Factors f{bands, gpulab::scratch<float>(padded_k), gpulab::scratch<float>(padded_k),
                    gpulab::scratch<unsigned>(bands.count() * band_lines),
                    gpulab::scratch<Tile>(bands.count() * bands.steps)};
    gpulab::clear(f.largest, bands.count() * band_lines);
    gpulab::launch(weigh_rows, {padded_k, threads}, p, f);
    gpulab::launch(find_largest, bands.shape(), p, f);
    gpulab::launch(write_halves, bands.shape(), p, f);
    return f;
}

} // namespace split
} // namespace
