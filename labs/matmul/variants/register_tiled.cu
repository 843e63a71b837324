// Each thread keeps 8 x 8 items of C in registers. In a step along k it loads 8 items of A and 8 of
// B from shared memory, and makes 64 multiply-adds of them. In tiled, those take 128 loads.
//
// A thread's rows and columns lie 16 apart. Neighbouring threads thus have neighbouring columns,
// which avoids bank conflicts and coalesces the stores.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned block_side = 16; // in threads
constexpr unsigned threads = block_side * block_side;
constexpr unsigned per_thread = 8;
constexpr unsigned side = block_side * per_thread;
constexpr unsigned depth = 16;

// Copies the part of a matrix that starts at [top][left], with zeros for what lies outside it.
template <unsigned Rows, unsigned Columns>
__device__ void load_tile(float (&tile)[Rows][Columns], const float* matrix, std::uint64_t rows,
                          std::uint64_t columns, std::uint64_t top, std::uint64_t left) {
    const unsigned thread = threadIdx.y * block_side + threadIdx.x;
    for (unsigned done = 0; done < Rows * Columns; done += threads) {
        const unsigned r = (done + thread) / Columns;
        const unsigned c = (done + thread) % Columns;
        tile[r][c] =
            top + r < rows && left + c < columns ? matrix[(top + r) * columns + left + c] : 0;
    }
}

__global__ void __launch_bounds__(threads) multiply(Problem p) {
    __shared__ float a_tile[side][depth];
    __shared__ float b_tile[depth][side];
    const unsigned top = blockIdx.y * side;
    const unsigned left = blockIdx.x * side;

    // An array stays in registers only if the compiler can unroll every loop that indexes it.
    float sums[per_thread][per_thread] = {};
    for (std::uint64_t first = 0; first < p.k; first += depth) {
        load_tile(a_tile, p.a, p.m, p.k, top, first);
        load_tile(b_tile, p.b, p.k, p.n, first, left);
        __syncthreads();
#pragma unroll
        for (unsigned d = 0; d < depth; ++d) {
            float a[per_thread];
            float b[per_thread];
            for (unsigned i = 0; i < per_thread; ++i) {
                a[i] = a_tile[i * block_side + threadIdx.y][d];
                b[i] = b_tile[d][i * block_side + threadIdx.x];
            }
            for (unsigned i = 0; i < per_thread; ++i) {
                for (unsigned j = 0; j < per_thread; ++j) {
                    sums[i][j] += a[i] * b[j];
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < per_thread; ++i) {
#pragma unroll
        for (unsigned j = 0; j < per_thread; ++j) {
            const unsigned row = top + i * block_side + threadIdx.y;
            const unsigned column = left + j * block_side + threadIdx.x;
            if (row < p.m && column < p.n) {
                p.c[row * p.n + column] = sums[i][j];
            }
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    const dim3 blocks(gpulab::blocks_for(problem.n, side), gpulab::blocks_for(problem.m, side));
    gpulab::launch(multiply, {blocks, dim3(block_side, block_side)}, problem);
}
