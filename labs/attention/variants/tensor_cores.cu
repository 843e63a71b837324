// The fused kernel with both products on the tensor cores, as in Dao's FlashAttention-2. A warp
// keeps 16 queries in registers, and meets 64 keys at a time. V's tile arrives while the scores are
// made, and K's next tile while the values are added.
#include "problem.h"
#include "running_softmax.cuh"

#include <gpulab/kernel.h>

#include <cuda_pipeline.h>

namespace {

constexpr unsigned threads = 128;
constexpr unsigned tile_rows = 64; // of Q, K and V alike

#if __CUDA_ARCH__ >= 800

// A spare 16 bytes in each row spare ldmatrix its bank conflicts.
template <unsigned Dimension>
struct alignas(16) Tile {
    bf16 items[tile_rows][Dimension + 8];

    // Past the end of the matrix it repeats the last row, whose weight will be 0.
    __device__ void start_copy(const bf16* matrix, unsigned first, unsigned length) {
        constexpr unsigned pieces = Dimension / 8;
        const unsigned column = threadIdx.x % pieces * 8;
#pragma unroll
        for (unsigned down = 0; down < tile_rows; down += threads / pieces) {
            const unsigned row = down + threadIdx.x / pieces;
            __pipeline_memcpy_async(&items[row][column],
                                    &matrix[min(first + row, length - 1) * Dimension + column], 16);
        }
        __pipeline_commit();
    }
};

__device__ void wait_for_tiles() {
    __pipeline_wait_prior(0);
    __syncthreads();
}

template <unsigned Dimension>
__device__ void find_scores(float (&scores)[tile_rows / 2], const unsigned* queries,
                            const Tile<Dimension>& keys) {
    const unsigned lane = threadIdx.x % 32;
#pragma unroll
    for (unsigned d = 0; d < Dimension; d += 32) {
#pragma unroll
        for (unsigned j = 0; j < tile_rows; j += 8) {
            unsigned b[4];
            gpulab::load_squares(b, &keys.items[j + lane % 8][d + lane / 8 * 8]);
            gpulab::add_product(&scores[j / 2], &queries[d / 4], &b[0]);
            gpulab::add_product(&scores[j / 2], &queries[d / 4 + 4], &b[2]);
        }
    }
}

template <unsigned Dimension>
__device__ void add_values(float* sums, const unsigned* weights, const Tile<Dimension>& values) {
    const unsigned lane = threadIdx.x % 32;
#pragma unroll
    for (unsigned j = 0; j < tile_rows; j += 16) {
#pragma unroll
        for (unsigned d = 0; d < Dimension; d += 16) {
            unsigned b[4];
            gpulab::load_transposed_squares(b, &values.items[j + lane % 16][d + lane / 16 * 8]);
            gpulab::add_product(&sums[d / 2], &weights[j / 4], &b[0]);
            gpulab::add_product(&sums[d / 2 + 4], &weights[j / 4], &b[2]);
        }
    }
}

#endif

template <unsigned Dimension>
__global__ void __launch_bounds__(threads) attend([[maybe_unused]] Problem p) {
#if __CUDA_ARCH__ >= 800
    __shared__ Tile<Dimension> keys;
    __shared__ Tile<Dimension> values;
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp_top = threadIdx.x / 32 * 16;
    const std::uint64_t head = std::uint64_t{blockIdx.y} * p.length * Dimension;
    // The last queries of a causal problem have most work, so they start first.
    const unsigned top = (gridDim.x - 1 - blockIdx.x) * tile_rows;

    values.start_copy(p.q + head, top, p.length); // on their way to registers
    keys.start_copy(p.k + head, 0, p.length);
    wait_for_tiles();
    unsigned queries[Dimension / 4];
#pragma unroll
    for (unsigned d = 0; d < Dimension; d += 16) {
        gpulab::load_squares(&queries[d / 4],
                             &values.items[warp_top + lane % 16][d + lane / 16 * 8]);
    }

    RunningSoftmax<Dimension> softmax;
    float sums[Dimension / 2] = {};
    const unsigned end = p.causal ? top + 1 : p.length;
    for (unsigned first = 0; first < end; first += tile_rows) {
        wait_for_tiles();
        values.start_copy(p.v + head, first, p.length);
        float scores[tile_rows / 2] = {};
        find_scores(scores, queries, keys);
        wait_for_tiles();
        if (first + tile_rows < end) {
            keys.start_copy(p.k + head, first + tile_rows, p.length);
        }
        softmax.mask(scores, p.length, p.causal, top + warp_top, first);
        unsigned weights[tile_rows / 4];
        softmax.weigh(scores, weights, sums, first == 0);
        add_values(sums, weights, values);
    }

    unsigned squares[Dimension / 4];
    softmax.finish(sums, squares);
    auto* pairs = reinterpret_cast<unsigned*>(p.o + head);
#pragma unroll
    for (unsigned i = 0; i < Dimension / 4; ++i) {
        if (const unsigned row = top + warp_top + i % 2 * 8 + lane / 4; row < p.length) {
            pairs[row * (Dimension / 2) + i / 2 * 4 + lane % 4] = squares[i];
        }
    }
#endif
}

} // namespace

void solve(const Problem& p) {
    const dim3 blocks(gpulab::blocks_for(p.length, tile_rows), p.heads);
    gpulab::launch(p.dimension == 64 ? attend<64> : attend<128>, {blocks, threads}, p);
}
