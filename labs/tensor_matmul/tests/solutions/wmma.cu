#include "problem.h"

#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

// One warp for each fragment of C.
__global__ void product(Problem p) {
    __shared__ __align__(32) bf16 left[256], right[256];
    __shared__ __align__(32) float result[256];
    const size_t top = size_t{blockIdx.y} * 16;
    const size_t column = blockIdx.x * 16 + threadIdx.x % 16;
    fragment<matrix_a, 16, 16, 16, bf16, row_major> a;
    fragment<matrix_b, 16, 16, 16, bf16, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for (size_t start = 0; start < p.k; start += 16) {
        __syncthreads();
        for (unsigned i = threadIdx.x; i < 256; i += 32) {
            const size_t row = top + i / 16, across = start + i % 16, down = start + i / 16;
            left[i] = row < p.m && across < p.k ? p.a[row * p.k + across] : bf16(0.0F);
            right[i] = down < p.k && column < p.n ? p.b[down * p.n + column] : bf16(0.0F);
        }
        __syncthreads();
        load_matrix_sync(a, left, 16);
        load_matrix_sync(b, right, 16);
        mma_sync(sums, a, b, sums);
    }
    store_matrix_sync(result, sums, 16, mem_row_major);
    __syncthreads();
    for (unsigned i = threadIdx.x; i < 256; i += 32) {
        if (top + i / 16 < p.m && column < p.n) {
            p.c[(top + i / 16) * p.n + column] = __float2bfloat16(result[i]);
        }
    }
}

void solve(const Problem& p) {
    product<<<dim3((p.n + 15) / 16, (p.m + 15) / 16), 32>>>(p);
}
