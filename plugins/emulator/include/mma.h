// WMMA: the lanes of a warp hold a small matrix between them, as fragments, and multiply together.
#pragma once

#include "cuda_bf16.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int m, int n, int k, class T, class Layout = void>
struct fragment {
    static constexpr bool is_tf32 = std::is_same_v<T, precision::tf32>;
    static constexpr bool is_accumulator = std::is_same_v<Use, accumulator>;
    using element_type = std::conditional_t<is_tf32, float, T>;
    using storage_element_type = element_type;

    static_assert(std::is_same_v<T, double> ? m == 8 && n == 8 && k == 4
                  : k == 8                  ? m == 16 && n == 16 && (is_tf32 || is_accumulator)
                           : k == 16 && m * n == 256 && m >= 8 && n >= 8 && !is_tf32,
                  "tensor cores have the shapes 16x16x16, 32x8x16 and 8x32x16; 16x16x8 for tf32; "
                  "and 8x8x4 for double");
    static_assert(is_accumulator == std::is_void_v<Layout>,
                  "matrix_a and matrix_b take row_major or col_major, and an accumulator neither");

    static constexpr int rows = std::is_same_v<Use, matrix_b> ? k : m;
    static constexpr int columns = std::is_same_v<Use, matrix_a> ? k : n;
    // As on a GPU, a factor of halves has 16 elements a lane even if some are then held twice.
    static constexpr int num_elements =
        std::is_same_v<T, half> && !is_accumulator ? 16 : rows * columns / warpSize;
    static constexpr int num_storage_elements = num_elements;

    element_type x[num_elements];
};

} // namespace nvcuda::wmma

namespace gpulab::emulator::tensor {

template <class T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, unsigned>;

// How a fragment is dealt out, as on a GPU. It is cut into bands of 8 lines: its rows, or for B its
// columns. Four lanes share a line, and each has a piece of neighbouring elements in turn.
template <class Fragment, bool is_b>
struct Pieces {
    using T = typename Fragment::element_type;
    static constexpr int size = Fragment::is_accumulator ? 2 : sizeof(Word<T>) / sizeof(T);
    static constexpr int bands = (is_b ? Fragment::columns : Fragment::rows) / 8;
    static constexpr int in_band = (is_b ? Fragment::rows : Fragment::columns) / (4 * size);

    struct alignas(size * sizeof(T)) Piece {
        T elements[size];
    };

    // Of its first element, in the fragment.
    __device__ static constexpr int place_of(int band, int piece) {
        constexpr int together = Fragment::is_accumulator ? bands : is_b || bands == 1 ? 1 : 2;
        return size * ((band / together * in_band + piece) * together + band % together);
    }

    // Calls `visit(held, in_memory)` for each piece, or for each element if lines lie across
    // memory's rows.
    template <class Held, class Stored, class Visit>
    __device__ static void for_each(Held* held, Stored* matrix, unsigned stride,
                                    nvcuda::wmma::layout_t layout, Visit visit) {
        const bool is_along = (layout == nvcuda::wmma::mem_row_major) != is_b;
        const unsigned row_bytes = (is_along ? in_band * 4 * size : bands * 8) * sizeof(T);
        asm volatile("gather;" ::: "memory");
        if (reinterpret_cast<uintptr_t>(matrix) % (row_bytes < 32 ? row_bytes : 32) != 0 ||
            stride * sizeof(T) % 16 != 0) {
            gpulab_emulator_misplaced_matrix(matrix, stride * sizeof(T), row_bytes);
        }
        const size_t own_line = lane() / 4, own_start = lane() % 4 * size_t{size};
#pragma unroll
        for (int i = 0; i < bands * in_band; ++i) {
            const size_t line = i / in_band * size_t{8} + own_line,
                         start = i % in_band * size_t{4} * size + own_start;
            Held* const own = held + place_of(i / in_band, i % in_band);
            if (is_along) {
                visit(own, reinterpret_cast<
                               std::conditional_t<std::is_const_v<Stored>, const Piece, Piece>*>(
                               matrix + line * stride + start));
                continue;
            }
#pragma unroll
            for (int element = 0; element < size; ++element) {
                visit(own + element, matrix + (start + element) * stride + line);
            }
        }
    }

    // The first and the last piece of a band.
    __device__ static void words_of(const Fragment& fragment, int band, Word<T> (&words)[2]) {
        __builtin_memcpy(&words[0], &fragment.x[place_of(band, 0)], sizeof words[0]);
        __builtin_memcpy(&words[1], &fragment.x[place_of(band, in_band - 1)], sizeof words[1]);
    }
};

// d = a * b + c for a square of 8 by 8, a shape that the engine has for every type.
template <class D, class T, class C, class W>
__device__ void multiply_square(W (&d)[2], const W (&a)[2], const W (&b)[2], const W (&c)[2],
                                bool clamps) {
#define GPULAB_MMA(kind, operands, registers)                                                      \
    asm volatile("mma.any_gpu.sync.aligned.row.col.m8n8" kind " " operands ";"                     \
                 : "=&" registers(d[0]), "=&" registers(d[1])                                      \
                 : registers(a[0]), registers(a[1]), registers(b[0]), registers(b[1]),             \
                   registers(c[0]), registers(c[1]))
#define GPULAB_LONG "{%2, %3}, {%4, %5}"
#define GPULAB_SHORT "{%0, %1}, {%2}, {%4}, {%6, %7}"
    // NOLINTBEGIN(bugprone-branch-clone): it does not compare the texts of asm
    if constexpr (std::is_same_v<T, double>) {
        GPULAB_MMA("k4.f64.f64.f64", GPULAB_SHORT, "l");
    } else if constexpr (std::is_same_v<T, signed char>) {
        if (clamps) {
            GPULAB_MMA("k16.satfinite.s32.s8.s8", GPULAB_SHORT, "r");
        } else {
            GPULAB_MMA("k16.s32.s8.s8", GPULAB_SHORT, "r");
        }
    } else if constexpr (std::is_same_v<T, unsigned char>) {
        if (clamps) {
            GPULAB_MMA("k16.satfinite.s32.u8.u8", GPULAB_SHORT, "r");
        } else {
            GPULAB_MMA("k16.s32.u8.u8", GPULAB_SHORT, "r");
        }
    } else if constexpr (std::is_same_v<T, nvcuda::wmma::precision::tf32>) {
        // A GPU rounds after each half of k.
        GPULAB_MMA("k4.f32.tf32.tf32",
                   GPULAB_SHORT "; mma.any_gpu.sync.aligned.row.col.m8n8k4.f32.tf32.tf32 {%0, %1}, "
                                "{%3}, {%5}, {%0, %1}",
                   "r");
    } else if constexpr (std::is_same_v<T, nv_bfloat16>) {
        GPULAB_MMA("k16.f32.bf16.bf16", "{%0, %1}, " GPULAB_LONG ", {%6, %7}", "r");
    } else if constexpr (sizeof(D) == 4 && sizeof(C) == 4) {
        GPULAB_MMA("k16.f32.f16.f16", "{%0, %1}, " GPULAB_LONG ", {%6, %7}", "r");
    } else if constexpr (sizeof(D) == 4) {
        GPULAB_MMA("k16.f32.f16.f16.f16", "{%0, %1}, " GPULAB_LONG ", {%6}", "r");
    } else if constexpr (sizeof(C) == 4) {
        GPULAB_MMA("k16.f16.f16.f16.f32", "{%0}, " GPULAB_LONG ", {%6, %7}", "r");
    } else {
        GPULAB_MMA("k16.f16.f16.f16", "{%0}, " GPULAB_LONG ", {%6}", "r");
    }
    // NOLINTEND(bugprone-branch-clone)
#undef GPULAB_SHORT
#undef GPULAB_LONG
#undef GPULAB_MMA
}

} // namespace gpulab::emulator::tensor

namespace nvcuda::wmma {

// Rounds to 10 bits of fraction, with ties away from zero.
__device__ inline float __float_to_tf32(float value) {
    return isfinite(value) ? __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffU) : value;
}

template <class Fragment>
__device__ void fill_fragment(Fragment& to, const typename Fragment::element_type& value) {
#pragma unroll
    for (auto& element : to.x) {
        element = value;
    }
}

template <class Use, int m, int n, int k, class T, class Layout>
__device__ void
load_matrix_sync(fragment<Use, m, n, k, T, Layout>& to,
                 const typename fragment<Use, m, n, k, T, Layout>::element_type* from,
                 unsigned stride, layout_t layout) {
    using Fragment = fragment<Use, m, n, k, T, Layout>;
    gpulab::emulator::tensor::Pieces<Fragment, std::is_same_v<Use, matrix_b>>::for_each(
        to.x, from, stride, layout, [](void* held, const auto* stored) {
            const auto piece = *stored;
            __builtin_memcpy(held, &piece, sizeof piece);
        });
    constexpr int distinct = Fragment::rows * Fragment::columns / warpSize;
#pragma unroll
    for (int element = distinct; element < Fragment::num_elements; ++element) {
        to.x[element] = to.x[element % distinct];
    }
}

template <class Use, int m, int n, int k, class T, class Layout>
__device__ void
load_matrix_sync(fragment<Use, m, n, k, T, Layout>& to,
                 const typename fragment<Use, m, n, k, T, Layout>::element_type* from,
                 unsigned stride) {
    static_assert(!std::is_void_v<Layout>, "an accumulator needs mem_row_major or mem_col_major");
    load_matrix_sync(to, from, stride,
                     std::is_same_v<Layout, row_major> ? mem_row_major : mem_col_major);
}

template <int m, int n, int k, class T>
__device__ void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& from,
                                  unsigned stride, layout_t layout) {
    gpulab::emulator::tensor::Pieces<fragment<accumulator, m, n, k, T>, false>::for_each(
        from.x, to, stride, layout, []<class Piece>(const void* held, Piece* stored) {
            Piece piece;
            __builtin_memcpy(&piece, held, sizeof piece);
            *stored = piece;
        });
}

// d = a * b + c. With `clamps`, a sum of integers that does not fit becomes the nearest that does.
template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
__device__ void mma_sync(fragment<accumulator, m, n, k, D>& d,
                         const fragment<matrix_a, m, n, k, T, LayoutA>& a,
                         const fragment<matrix_b, m, n, k, T, LayoutB>& b,
                         const fragment<accumulator, m, n, k, C>& c, bool clamps = false) {
    namespace tensor = gpulab::emulator::tensor;
#pragma unroll
    for (int square = 0; square < m * n / 64; ++square) {
        tensor::Word<D> rows[2], columns[2], sums[2] = {}, results[2];
        tensor::Pieces<fragment<matrix_a, m, n, k, T, LayoutA>, false>::words_of(
            a, square % (m / 8), rows);
        tensor::Pieces<fragment<matrix_b, m, n, k, T, LayoutB>, true>::words_of(b, square / (m / 8),
                                                                                columns);
        __builtin_memcpy(sums, &c.x[2 * square], 2 * sizeof(C));
        tensor::multiply_square<D, T, C>(results, rows, columns, sums, clamps);
        __builtin_memcpy(static_cast<void*>(&d.x[2 * square]), results, 2 * sizeof(D));
    }
}

} // namespace nvcuda::wmma
