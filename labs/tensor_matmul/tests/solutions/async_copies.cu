#include "problem.h"

#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

// The starter, filled in.
__device__ void start_copy(bf16 (&tile)[32][32], const bf16* matrix, size_t rows, size_t columns,
                           unsigned top, unsigned left) {
    const unsigned r = threadIdx.x / 4, c = threadIdx.x % 4 * 8;
    const size_t from = (top + r) * columns + left + c;
    if (columns % 8 == 0 && top + r < rows && left + c < columns) {
        __pipeline_memcpy_async(&tile[r][c], &matrix[from], 16);
        return;
    }
    for (unsigned i = 0; i < 8; ++i) {
        tile[r][c + i] = top + r < rows && left + c + i < columns ? matrix[from + i] : bf16(0.0F);
    }
}

__global__ void product(Problem p) {
    __shared__ __align__(32) bf16 as[2][32][32], bs[2][32][32];
    __shared__ __align__(32) float result[32][32];
    const unsigned top = blockIdx.y * 32, left = blockIdx.x * 32;
    const unsigned y = threadIdx.x / 64 * 16, x = threadIdx.x / 32 % 2 * 16;
    const auto start = [&](unsigned first) {
        start_copy(as[first / 32 % 2], p.a, p.m, p.k, top, first);
        start_copy(bs[first / 32 % 2], p.b, p.k, p.n, first, left);
        __pipeline_commit();
    };
    fragment<matrix_a, 16, 16, 16, bf16, row_major> a;
    fragment<matrix_b, 16, 16, 16, bf16, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    start(0);
    for (unsigned first = 0; first < p.k; first += 32) {
        __pipeline_wait_prior(0);
        __syncthreads();
        start(first + 32);
        for (unsigned d = 0; d < 32; d += 16) {
            load_matrix_sync(a, &as[first / 32 % 2][y][d], 32);
            load_matrix_sync(b, &bs[first / 32 % 2][d][x], 32);
            mma_sync(sums, a, b, sums);
        }
    }
    store_matrix_sync(&result[y][x], sums, 32, mem_row_major);
    __syncthreads();
    for (unsigned r = threadIdx.x / 32, c = threadIdx.x % 32; r < 32; r += 4) {
        if (top + r < p.m && left + c < p.n) {
            p.c[size_t{top + r} * p.n + left + c] = __float2bfloat16(result[r][c]);
        }
    }
}

void solve(const Problem& p) {
    product<<<dim3((p.n + 31) / 32, (p.m + 31) / 32), 128>>>(p);
}
