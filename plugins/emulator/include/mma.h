// WMMA: the lanes of a warp hold a small matrix between them, as fragments, and multiply together.
#pragma once

#include "cuda_bf16.h"

GPULAB_BOTH_SIDES_BEGIN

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

struct Cell {
    int row, column;
};

// Where the caller's element lies. An accumulator is dealt out in squares of 8 by 8, as on a GPU.
template <class Fragment>
Cell cell_of(int element, int own_lane) {
    if constexpr (Fragment::is_accumulator) {
        const int square = element / 2, squares_down = Fragment::rows / 8;
        return {square % squares_down * 8 + own_lane / 4,
                square / squares_down * 8 + own_lane % 4 * 2 + element % 2};
    } else {
        const int index = element * warpSize + own_lane;
        return {index / Fragment::columns % Fragment::rows, index % Fragment::columns};
    }
}

template <class Fragment>
size_t offset_of(int element, int own_lane, size_t stride, bool by_rows) {
    const Cell cell = cell_of<Fragment>(element, own_lane);
    return by_rows ? cell.row * stride + cell.column : cell.column * stride + cell.row;
}

template <int k, int n, class Sum>
Sum dot(const Sum* row, const Sum* column) {
    Sum sum = 0;
    for (long index = 0; index < k; ++index) {
        sum += row[index] * column[index * n];
    }
    return sum;
}

template <class Sum, class Fragment>
void share(Sum* table, const Fragment& factor, int own_lane) {
    constexpr int count = Fragment::rows * Fragment::columns / warpSize;
    for (int element = 0; element < count; ++element) {
        if constexpr (Fragment::is_tf32) {
            table[element * warpSize + own_lane] =
                __uint_as_float(__float_as_uint(factor.x[element]) & ~0x1fffU);
        } else {
            table[element * warpSize + own_lane] = factor.x[element];
        }
    }
}

inline void require_whole_warp() {
    if (__ballot_sync(~0U, 1) != ~0U) {
        gpulab_emulator_trap("calls mma_sync in a warp that has fewer than 32 running threads");
    }
}

} // namespace gpulab::emulator::tensor

namespace nvcuda::wmma {

// Rounds to 10 bits of fraction, with ties away from zero.
inline float __float_to_tf32(float value) {
    return isfinite(value) ? __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffU) : value;
}

template <class Fragment>
void fill_fragment(Fragment& to, const typename Fragment::element_type& value) {
    for (auto& element : to.x) {
        element = value;
    }
}

template <class Fragment>
GPULAB_INLINE void load_matrix_sync(Fragment& to, const typename Fragment::element_type* from,
                                    unsigned stride, layout_t layout) {
    const int own_lane = static_cast<int>(gpulab::emulator::lane());
    __syncwarp(~0U);
    for (int element = 0; element < Fragment::num_elements; ++element) {
        to.x[element] = from[gpulab::emulator::tensor::offset_of<Fragment>(
            element, own_lane, stride, layout == mem_row_major)];
    }
    __syncwarp(~0U);
}

template <class Use, int m, int n, int k, class T, class Layout>
GPULAB_INLINE void
load_matrix_sync(fragment<Use, m, n, k, T, Layout>& to,
                 const typename fragment<Use, m, n, k, T, Layout>::element_type* from,
                 unsigned stride) {
    static_assert(!std::is_void_v<Layout>, "an accumulator needs mem_row_major or mem_col_major");
    load_matrix_sync(to, from, stride,
                     std::is_same_v<Layout, row_major> ? mem_row_major : mem_col_major);
}

template <int m, int n, int k, class T>
GPULAB_INLINE void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& from,
                                     unsigned stride, layout_t layout) {
    using Fragment = fragment<accumulator, m, n, k, T>;
    const int own_lane = static_cast<int>(gpulab::emulator::lane());
    __syncwarp(~0U);
    for (int element = 0; element < Fragment::num_elements; ++element) {
        to[gpulab::emulator::tensor::offset_of<Fragment>(
            element, own_lane, stride, layout == mem_row_major)] = from.x[element];
    }
    __syncwarp(~0U);
}

// d = a * b + c. With `clamps`, a sum of integers that does not fit becomes the nearest that does.
template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
void mma_sync(fragment<accumulator, m, n, k, D>& d,
              const fragment<matrix_a, m, n, k, T, LayoutA>& a,
              const fragment<matrix_b, m, n, k, T, LayoutB>& b,
              const fragment<accumulator, m, n, k, C>& c, bool clamps = false) {
    namespace tensor = gpulab::emulator::tensor;
    using Result = fragment<accumulator, m, n, k, D>;
    using Sum = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    const int own_lane = static_cast<int>(gpulab::emulator::lane());

    tensor::require_whole_warp();
    static_assert(sizeof(Sum) * (m + n) * k <= GPULAB_EMULATOR_SCRATCH_BYTES);
    Sum* const left = static_cast<Sum*>(gpulab_emulator_warp_scratch());
    Sum* const right = left + m * k;
    tensor::share(left, a, own_lane);
    tensor::share(right, b, own_lane);
    __syncwarp(~0U);
    for (int element = 0; element < Result::num_elements; ++element) {
        const tensor::Cell cell = tensor::cell_of<Result>(element, own_lane);
        Sum sum = tensor::dot<k, n>(left + cell.row * k, right + cell.column) +
                  static_cast<Sum>(c.x[element]);
        if constexpr (std::is_integral_v<T>) {
            sum = clamps ? gpulab::emulator::packed::clamp<int>(sum) : sum;
        }
        d.x[element] = static_cast<D>(sum);
    }
    __syncwarp(~0U);
}

} // namespace nvcuda::wmma

GPULAB_BOTH_SIDES_END
