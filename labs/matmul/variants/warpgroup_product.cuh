// A block's tile of C for split_precision, on compute capability 9.0. Its instruction `wgmma` lets
// four warps multiply 64 x 128 items at once, straight from shared memory. It exists only in PTX,
// and only in code that is compiled for sm_90a.
#pragma once

#include "split.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

namespace {
namespace split {

class WarpgroupProduct {
public:
    // wgmma reads 8 lines of a piece at a time, so a tile already has the layout that it needs.
    struct SharedTile : Tile {
        __device__ void start_copy(const Tile& from) {
#pragma unroll
            for (unsigned piece = 0; piece < line_pieces; ++piece) {
                __pipeline_memcpy_async(&pieces[piece][threadIdx.x],
                                        &from.pieces[piece][threadIdx.x], sizeof(Piece));
            }
        }
    };

    // The tensor cores read shared memory by a path of their own, which a barrier does not order.
    __device__ static void publish_copies() {
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
    }

    __device__ void add(const SharedTile& a, const SharedTile& b) {
#pragma unroll
        for (unsigned i = 0; i < strips; ++i) {
            const unsigned top = i * strip_rows;
            float part[strip_sums];
            asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
            start_product<false>(part, describe(a, low, top), describe(b, high, 0));
            start_product<true>(part, describe(a, high, top), describe(b, low, 0));
            start_product<true>(part, describe(a, high, top), describe(b, high, 0));
            asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::
                             : "memory");
#pragma unroll
            for (unsigned e = 0; e < strip_sums; ++e) {
                asm volatile("" : "+f"(part[e])); // so that the addition stays after the wait
                sums_[i][e] += part[e];
            }
        }
    }

    // Calls `store(row, column, sum)` for each item of the tile. A warp has 16 rows of a strip, and
    // a lane two neighbouring items of each square of 8 x 8 in them.
    template <class Store>
    __device__ void for_each_sum(Store store) const {
        const unsigned top = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
        const unsigned left = threadIdx.x % 4 * 2;
#pragma unroll
        for (unsigned i = 0; i < strips; ++i) {
#pragma unroll
            for (unsigned e = 0; e < strip_sums; ++e) {
                store(top + i * strip_rows + e / 2 % 2 * 8, left + e / 4 * 8 + e % 2, sums_[i][e]);
            }
        }
    }

private:
    static constexpr unsigned strip_rows = 64;
    static constexpr unsigned strips = band_lines / strip_rows;
    static constexpr unsigned strip_sums = strip_rows * band_lines / threads; // of each thread
    static constexpr unsigned high = 0; // the first piece of each kind
    static constexpr unsigned low = 2;

    // What wgmma takes for a matrix: its address, the distance to its next piece, and the distance
    // to its next 8 lines. All three are counted in pieces.
    __device__ static std::uint64_t describe(const Tile& tile, unsigned piece, unsigned line) {
        const unsigned address = __cvta_generic_to_shared(&tile) / sizeof(Piece) % (1U << 14);
        return (address + piece * band_lines + line) | band_lines << 16 | std::uint64_t{8} << 32;
    }

#define SPLIT_4(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define SPLIT_16(i) SPLIT_4(i), SPLIT_4((i) + 4), SPLIT_4((i) + 8), SPLIT_4((i) + 12)

    // Starts d = a b, or d += a b.
    template <bool Adds>
    __device__ static void start_product(float (&d)[strip_sums], std::uint64_t a, std::uint64_t b) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
            "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
            "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
            "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
            "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
            "}, %64, %65, %66, 1, 1, 0, 0;"
            : SPLIT_16(0), SPLIT_16(16), SPLIT_16(32), SPLIT_16(48)
            : "l"(a), "l"(b), "n"(int{Adds}));
    }

#undef SPLIT_16
#undef SPLIT_4

    float sums_[strips][strip_sums] = {};
};

} // namespace split
} // namespace

#endif
