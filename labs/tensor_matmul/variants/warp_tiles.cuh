// What mma and async_copies share: the tiles in shared memory, and how the warps multiply them.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/mma.h>

namespace warp_tiles {

constexpr unsigned threads = 256;
constexpr unsigned side = 128;
constexpr unsigned depth = 32;
constexpr unsigned piece_items = 8; // 16 bytes, the most that a thread moves at once

// ldmatrix reads a piece from each of 8 rows. A spare piece in each row puts them in different
// banks.
struct alignas(16) Tiles {
    bf16 a[side][depth + piece_items];
    bf16 b[depth][side + piece_items];
};

inline dim3 blocks_for(const Problem& p) {
    return {gpulab::blocks_for(p.n, side), gpulab::blocks_for(p.m, side)};
}

// Calls `copy(to, from)` for each piece of a tile. A piece that is not aligned, or not all inside
// the matrix, is copied here instead, item by item and with zeros for what lies outside.
template <unsigned Rows, unsigned Pitch, class Copy>
__device__ void fill_tile(bf16 (&tile)[Rows][Pitch], const bf16* matrix, unsigned rows,
                          unsigned columns, unsigned top, unsigned left, Copy copy) {
    constexpr unsigned pieces = Pitch / piece_items - 1;
    const unsigned r = threadIdx.x / pieces;
    const unsigned c = threadIdx.x % pieces * piece_items;
    const bf16* from = matrix + std::uint64_t{top + r} * columns + left + c;
    if (columns % piece_items == 0 && top + Rows <= rows && left + c < columns) {
#pragma unroll
        for (unsigned down = 0; down < Rows; down += threads / pieces) {
            copy(&tile[r + down][c], from + std::uint64_t{down} * columns);
        }
        return;
    }
#pragma unroll 1
    for (unsigned down = 0; down < Rows; down += threads / pieces) {
        for (unsigned i = 0; i < piece_items; ++i) {
            tile[r + down][c + i] = top + r + down < rows && left + c + i < columns
                                        ? from[std::uint64_t{down} * columns + i]
                                        : __float2bfloat16(0);
        }
    }
}

// The block's tiles that start at `first` along k.
template <class Copy>
__device__ void fill(Tiles& tiles, const Problem& p, unsigned first, Copy copy) {
    fill_tile(tiles.a, p.a, p.m, p.k, blockIdx.y * side, first, copy);
    fill_tile(tiles.b, p.b, p.k, p.n, first, blockIdx.x * side, copy);
}

// A warp's 64 x 32 items of C. They stay in registers only if the functions are inlined.
class Sums {
public:
    __device__ __forceinline__ void add_product([[maybe_unused]] const Tiles& tiles) {
#if __CUDA_ARCH__ >= 800
        const unsigned row = threadIdx.x % 16;
        const unsigned column = threadIdx.x % 32 / 16 * 8;
#pragma unroll
        for (unsigned d = 0; d < depth; d += 16) {
            unsigned b[columns / 4];
#pragma unroll
            for (unsigned j = 0; j < columns; j += 16) {
                gpulab::load_transposed_squares(&b[j / 4], &tiles.b[d + row][left() + j + column]);
            }
#pragma unroll
            for (unsigned i = 0; i < rows; i += 16) {
                unsigned a[4];
                gpulab::load_squares(a, &tiles.a[top() + i + row][d + column]);
#pragma unroll
                for (unsigned j = 0; j < columns; j += 8) {
                    gpulab::add_product(sums_[i / 16][j / 8], a, &b[j / 4]);
                }
            }
        }
#endif
    }

    // Unlike WMMA, mma says which items a lane holds, so they go straight to C.
    __device__ __forceinline__ void store(const Problem& p) const {
        const unsigned first_row = blockIdx.y * side + top() + threadIdx.x % 32 / 4;
        const unsigned first_column = blockIdx.x * side + left() + threadIdx.x % 4 * 2;
#pragma unroll
        for (unsigned i = 0; i < rows; i += 8) {
#pragma unroll
            for (unsigned j = 0; j < columns; j += 8) {
                store_pair(p, first_row + i, first_column + j, &sums_[i / 16][j / 8][i % 16 / 4]);
            }
        }
    }

private:
    static constexpr unsigned rows = 64;
    static constexpr unsigned columns = 32;

    __device__ static unsigned top() { return threadIdx.x / 32 / (side / columns) * rows; }
    __device__ static unsigned left() { return threadIdx.x / 32 % (side / columns) * columns; }

    __device__ static void store_pair(const Problem& p, unsigned row, unsigned column,
                                      const float* pair) {
        if (row >= p.m || column >= p.n) {
            return;
        }
        bf16* to = p.c + std::uint64_t{row} * p.n + column;
        const __nv_bfloat162 rounded = __floats2bfloat162_rn(pair[0], pair[1]);
        if (p.n % 2 == 0) {
            *reinterpret_cast<__nv_bfloat162*>(to) = rounded;
            return;
        }
        to[0] = rounded.x;
        if (column + 1 < p.n) {
            to[1] = rounded.y;
        }
    }

    float sums_[rows / 16][columns / 8][4] = {};
};

} // namespace warp_tiles
