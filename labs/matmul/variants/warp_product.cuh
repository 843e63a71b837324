// A block's tile of C for split_precision, on any tensor cores: each of 2 x 2 warps multiplies its
// quarter in fragments of 16 x 16.
#pragma once

#include "split.cuh"

#include <mma.h>

namespace {
namespace split {

// A tile in shared memory. The spare piece puts the same piece of 8 lines in different banks.
struct PaddedTile {
    Piece pieces[band_lines][Tile::line_pieces + 1];

    // Four neighbouring threads copy one line.
    __device__ void start_copy(const Tile& from) {
        const unsigned piece = threadIdx.x % Tile::line_pieces;
#pragma unroll
        for (unsigned done = 0; done < band_lines; done += threads / Tile::line_pieces) {
            const unsigned line = done + threadIdx.x / Tile::line_pieces;
            __pipeline_memcpy_async(&pieces[line][piece], &from.pieces[piece][line], sizeof(Piece));
        }
    }
};

// GPUs before 7.0 have no tensor cores. The lab skips them, but this file is compiled for them too.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700

namespace wmma = nvcuda::wmma;

class WarpProduct {
public:
    using SharedTile = PaddedTile;

    __device__ WarpProduct() {
#pragma unroll
        for (unsigned i = 0; i < fragments * fragments; ++i) {
            wmma::fill_fragment(sums_[i / fragments][i % fragments], 0.0F);
        }
    }

    __device__ static void publish_copies() { __syncthreads(); }

    __device__ void add(const SharedTile& a_tile, const SharedTile& b_tile) {
        Halves<wmma::matrix_b, wmma::col_major> b[fragments];
#pragma unroll
        for (unsigned j = 0; j < fragments; ++j) {
            b[j].load(b_tile, left() + j * side);
        }
#pragma unroll
        for (unsigned i = 0; i < fragments; ++i) {
            Halves<wmma::matrix_a, wmma::row_major> a;
            a.load(a_tile, top() + i * side);
#pragma unroll
            for (unsigned j = 0; j < fragments; ++j) {
                Sum part;
                wmma::fill_fragment(part, 0.0F);
                wmma::mma_sync(part, a.low, b[j].high, part);
                wmma::mma_sync(part, a.high, b[j].low, part);
                wmma::mma_sync(part, a.high, b[j].high, part);
#pragma unroll
                for (int e = 0; e < Sum::num_elements; ++e) {
                    sums_[i][j].x[e] += part.x[e];
                }
            }
        }
    }

    // Calls `store(row, column, sum)` for each item of the tile. Which lane holds which item of a
    // fragment is not documented, so they go through the warp's own part of shared memory.
    template <class Store>
    __device__ void for_each_sum(Store store) const {
        constexpr unsigned stride = warp_side + 8;
        using Strip = float[side][stride];
        Strip& strip = gpulab::dynamic_shared<Strip>()[threadIdx.x / 32];
        __syncthreads(); // no warp still reads a tile there
#pragma unroll
        for (unsigned i = 0; i < fragments; ++i) {
#pragma unroll
            for (std::size_t j = 0; j < fragments; ++j) {
                wmma::store_matrix_sync(&strip[0][j * side], sums_[i][j], stride,
                                        wmma::mem_row_major);
            }
            __syncwarp();
#pragma unroll 4
            for (unsigned item = threadIdx.x % 32; item < side * warp_side; item += 32) {
                const unsigned row = item / warp_side;
                const unsigned column = item % warp_side;
                store(top() + i * side + row, left() + column, strip[row][column]);
            }
            __syncwarp();
        }
    }

private:
    static constexpr unsigned side = 16; // of a fragment
    static constexpr unsigned warp_side = band_lines / 2;
    static constexpr unsigned fragments = warp_side / side;

    using Sum = wmma::fragment<wmma::accumulator, side, side, depth, float>;

    // 16 lines of a tile, in the registers of a warp.
    template <class Use, class Layout>
    struct Halves {
        wmma::fragment<Use, side, side, depth, half, Layout> high;
        wmma::fragment<Use, side, side, depth, half, Layout> low;

        __device__ void load(const SharedTile& tile, unsigned first_line) {
            const auto* halves = reinterpret_cast<const half*>(tile.pieces[first_line]);
            constexpr unsigned stride = (Tile::line_pieces + 1) * sizeof(Piece) / sizeof(half);
            wmma::load_matrix_sync(high, halves, stride);
            wmma::load_matrix_sync(low, halves + depth, stride);
        }
    };

    __device__ static unsigned top() { return threadIdx.x / 64 * warp_side; }
    __device__ static unsigned left() { return threadIdx.x / 32 % 2 * warp_side; }

    Sum sums_[fragments][fragments];
};

#endif

} // namespace split
} // namespace
