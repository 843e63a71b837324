// The formula as it is written: a product for the scores, a softmax of each row, and a product with
// V. The length x length scores of every head pass through global memory between the kernels.
#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/warp.h>

namespace {

constexpr unsigned side = 16;

// This thread's item of a product, by tiles as in the matmul lab. `left(d)` is item d of the
// thread's row of the left factor, and `fill_right(tile, first)` copies a tile of the right one.
template <class Left, class FillRight>
__device__ float multiply(unsigned depth, Left left, FillRight fill_right) {
    __shared__ float left_tile[side][side];
    __shared__ float right_tile[side][side + 1];
    float sum = 0;
    for (unsigned first = 0; first < depth; first += side) {
        left_tile[threadIdx.y][threadIdx.x] = left(first + threadIdx.x);
        fill_right(right_tile, first);
        __syncthreads();
        for (unsigned d = 0; d < side; ++d) {
            sum += left_tile[threadIdx.y][d] * right_tile[d][threadIdx.x];
        }
        __syncthreads();
    }
    return sum;
}

// The number of a row among those of all heads.
__device__ std::uint64_t row_in_all(const Problem& p, unsigned row) {
    return std::uint64_t{blockIdx.z} * p.length + row;
}

__device__ float item(const Problem& p, const bf16* matrix, unsigned row, unsigned d) {
    return row < p.length ? __bfloat162float(matrix[row_in_all(p, row) * p.dimension + d]) : 0;
}

__global__ void find_scores(Problem p, float* scores) {
    const unsigned i = blockIdx.y * side + threadIdx.y;
    const unsigned j = blockIdx.x * side + threadIdx.x;
    const float sum = multiply(
        p.dimension, [&](unsigned d) { return item(p, p.q, i, d); },
        [&](auto& tile, unsigned first) {
            tile[threadIdx.x][threadIdx.y] =
                item(p, p.k, blockIdx.x * side + threadIdx.y, first + threadIdx.x);
        });
    if (i < p.length && j < p.length) {
        scores[row_in_all(p, i) * p.length + j] =
            p.causal && j > i ? -INFINITY : sum * rsqrtf(static_cast<float>(p.dimension));
    }
}

// A warp for each row.
__global__ void turn_into_weights(Problem p, float* scores) {
    float* row = scores + row_in_all(p, blockIdx.x) * p.length;
    float largest = -INFINITY;
    for (unsigned j = threadIdx.x; j < p.length; j += gpulab::warp_lanes) {
        largest = fmaxf(largest, row[j]);
    }
    largest = gpulab::warp_max(largest);
    float total = 0;
    for (unsigned j = threadIdx.x; j < p.length; j += gpulab::warp_lanes) {
        total += expf(row[j] - largest);
    }
    total = gpulab::warp_sum(total);
    for (unsigned j = threadIdx.x; j < p.length; j += gpulab::warp_lanes) {
        row[j] = expf(row[j] - largest) / total;
    }
}

__global__ void mix_values(Problem p, const float* weights) {
    const unsigned i = blockIdx.y * side + threadIdx.y;
    const unsigned d = blockIdx.x * side + threadIdx.x;
    const float sum = multiply(
        p.length,
        [&](unsigned j) {
            return i < p.length && j < p.length ? weights[row_in_all(p, i) * p.length + j] : 0;
        },
        [&](auto& tile, unsigned first) {
            tile[threadIdx.y][threadIdx.x] = item(p, p.v, first + threadIdx.y, d);
        });
    if (i < p.length) {
        p.o[row_in_all(p, i) * p.dimension + d] = __float2bfloat16(sum);
    }
}

} // namespace

void solve(const Problem& p) {
    auto* scores = gpulab::scratch<float>(std::uint64_t{p.heads} * p.length * p.length);
    const unsigned tiles = gpulab::blocks_for(p.length, side);
    gpulab::launch(find_scores, {{tiles, tiles, p.heads}, {side, side}}, p, scores);
    gpulab::launch(turn_into_weights, {{p.length, 1, p.heads}, gpulab::warp_lanes}, p, scores);
    gpulab::launch(mix_values, {{p.dimension / side, tiles, p.heads}, {side, side}}, p, scores);
}
