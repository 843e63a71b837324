// WMMA in each type and shape, against a plain product of small whole numbers.
#pragma once

#include "common.h"

#include <mma.h>

namespace tensor_cores {

using namespace nvcuda::wmma;

constexpr int stride = 32;

// Two warps each compute a * b + c, where b and c are stored by columns.
template <int m, int n, int k, class Factor, class T, class Sum>
__global__ void multiply(const T* a, const T* b, const Sum* c, Sum* d) {
    fragment<matrix_a, m, n, k, Factor, row_major> left;
    fragment<matrix_b, m, n, k, Factor, col_major> right;
    fragment<accumulator, m, n, k, Sum> sum;
    load_matrix_sync(left, a, stride);
    load_matrix_sync(right, b, stride);
    load_matrix_sync(sum, c, stride, mem_col_major);
    for (int element = 0; element < left.num_elements; ++element) {
        left.x[element] = left.x[element] + left.x[element];
    }
    mma_sync(sum, left, right, sum);
    store_matrix_sync(d + threadIdx.x / 32 * stride * stride, sum, stride, mem_row_major);
}

template <int m, int n, int k, class Factor, class T, class Sum>
void check_product() {
    const auto a = [](int at) { return at * 7 % 11 - 5; };
    const auto b = [](int at) { return at * 3 % 5 - 1; };
    const auto c = [](int at) { return at % 13; };
    constexpr int size = stride * stride;
    const Device<T> left(tabulate<T>(size, a)), right(tabulate<T>(size, b));
    const Device<Sum> start(tabulate<Sum>(size, c)), out(2 * size);
    multiply<m, n, k, Factor><<<1, 64>>>(left.data(), right.data(), start.data(), out.data());
    const std::vector<Sum> found = out.values();
    for (int at = 0; at < 2 * size; ++at) {
        const int row = at % size / stride, column = at % stride;
        int expected = c(column * stride + row);
        for (int index = 0; index < k; ++index) {
            expected += 2 * a(row * stride + index) * b(column * stride + index);
        }
        EXPECT(float(found[at]) == (row < m && column < n ? expected : 0));
    }
}

// Some programs count on where an accumulator's elements lie, although CUDA does not promise it.
__global__ void number_elements(float* out) {
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 8.0F * threadIdx.x);
    for (int element = 0; element < sum.num_elements; ++element) {
        sum.x[element] += __float_to_tf32(element + 0x1p-20F * element);
    }
    store_matrix_sync(out, sum, 16, mem_col_major);
}

EXAMPLE(tensor_cores) {
    check_product<16, 16, 16, half, half, half>();
    check_product<32, 8, 16, half, half, float>();
    check_product<8, 32, 16, nv_bfloat16, nv_bfloat16, float>();
    check_product<16, 16, 8, precision::tf32, float, float>();
    check_product<16, 16, 16, signed char, signed char, int>();
    check_product<8, 8, 4, double, double, double>();

    const Device<float> out(256);
    number_elements<<<1, 32>>>(out.data());
    print_digest("accumulator", out.values().data(), 256);
}

} // namespace tensor_cores
