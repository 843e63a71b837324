// The tiled product of the matmul lab, with its inner loop on the tensor cores. A block copies
// tiles of A and B into shared memory, and each of its four warps multiplies 16 x 16 fragments of
// them.
//
// WMMA loads and stores whole fragments only. So the tiles are filled up with zeros, and the sums
// leave through shared memory, from where each thread stores those that exist.
#include "problem.h"

#include <gpulab/kernel.h>

#include <mma.h>

namespace {

constexpr unsigned threads = 128;
constexpr unsigned side = 64;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800

namespace wmma = nvcuda::wmma;

constexpr unsigned depth = 32;

// Copies the part of a matrix that starts at [top][left], with zeros for what lies outside it.
template <unsigned Rows, unsigned Columns>
__device__ void load_tile(bf16 (&tile)[Rows][Columns], const bf16* matrix, std::uint64_t rows,
                          std::uint64_t columns, unsigned top, unsigned left) {
    for (unsigned i = threadIdx.x; i < Rows * Columns; i += threads) {
        const unsigned row = top + i / Columns;
        const unsigned column = left + i % Columns;
        tile[i / Columns][i % Columns] =
            row < rows && column < columns ? matrix[row * columns + column] : __float2bfloat16(0);
    }
}

__global__ void __launch_bounds__(threads) multiply(Problem p) {
    __shared__ __align__(32) bf16 a_tile[side][depth];
    __shared__ __align__(32) bf16 b_tile[depth][side];
    __shared__ __align__(32) float c_tile[side][side];
    const unsigned top = blockIdx.y * side;
    const unsigned left = blockIdx.x * side;
    const unsigned warp_top = threadIdx.x / 32 * 16;

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[side / 16];
    for (auto& fragment : sums) {
        wmma::fill_fragment(fragment, 0);
    }
    for (unsigned first = 0; first < p.k; first += depth) {
        load_tile(a_tile, p.a, p.m, p.k, top, first);
        load_tile(b_tile, p.b, p.k, p.n, first, left);
        __syncthreads();
        for (unsigned d = 0; d < depth; d += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major> a;
            wmma::load_matrix_sync(a, &a_tile[warp_top][d], depth);
#pragma unroll
            for (unsigned j = 0; j < side; j += 16) {
                wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::row_major> b;
                wmma::load_matrix_sync(b, &b_tile[d][j], side);
                wmma::mma_sync(sums[j / 16], a, b, sums[j / 16]);
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (unsigned j = 0; j < side; j += 16) {
        wmma::store_matrix_sync(&c_tile[warp_top][j], sums[j / 16], side, wmma::mem_row_major);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < side * side; i += threads) {
        const std::uint64_t row = top + i / side;
        const unsigned column = left + i % side;
        if (row < p.m && column < p.n) {
            p.c[row * p.n + column] = __float2bfloat16(c_tile[i / side][i % side]);
        }
    }
}

#else

__global__ void multiply(Problem) {} // older GPUs skip this variant

#endif

} // namespace

void solve(const Problem& problem) {
    const dim3 blocks(gpulab::blocks_for(problem.n, side), gpulab::blocks_for(problem.m, side));
    gpulab::launch(multiply, {blocks, threads}, problem);
}
