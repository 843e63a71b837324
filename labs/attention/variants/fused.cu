// One kernel, which never stores a score. A query meets the keys one by one, and keeps its largest
// score so far, the total of its weights, and the weighted sum of the values. When a larger score
// comes, the total and the sum are rescaled to it.
//
// A block shares tiles of K and V. A few lanes share a query, with 16 columns each. Those lanes
// lie apart, so that neighbours read the same items of a tile, which shared memory serves faster.
#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/warp.h>

namespace {

using gpulab::warp_lanes;

constexpr unsigned threads = 256;
constexpr unsigned tile_keys = 32;
constexpr unsigned own_columns = 16;

template <unsigned Dimension>
__global__ void __launch_bounds__(threads) attend(Problem p) {
    constexpr unsigned lanes = Dimension / own_columns;
    constexpr unsigned warp_queries = warp_lanes / lanes;
    constexpr unsigned queries = threads / lanes;
    __shared__ __align__(16) float keys[tile_keys][Dimension];
    __shared__ __align__(16) float values[tile_keys][Dimension];
    const std::uint64_t head = std::uint64_t{blockIdx.y} * p.length * Dimension;
    const auto item = [&](const bf16* matrix, std::uint64_t row, unsigned d) {
        return row < p.length ? __bfloat162float(matrix[head + row * Dimension + d]) : 0;
    };
    // A query's lanes take turns with four columns each, so that they read different banks.
    const unsigned part = threadIdx.x % warp_lanes / warp_queries;
    const auto column = [&](unsigned c) { return (c / 4 * lanes + part) * 4 + c % 4; };
    const unsigned i =
        blockIdx.x * queries + threadIdx.x / warp_lanes * warp_queries + threadIdx.x % warp_queries;

    float query[own_columns];
    for (unsigned c = 0; c < own_columns; ++c) {
        query[c] = item(p.q, i, column(c)) * rsqrtf(Dimension);
    }
    float largest = -INFINITY;
    float total = 0;
    float sums[own_columns] = {};
    const unsigned end = p.causal ? min(p.length, (blockIdx.x + 1) * queries) : p.length;
    for (unsigned first = 0; first < end; first += tile_keys) {
        for (unsigned at = threadIdx.x; at < tile_keys * Dimension; at += threads) {
            const unsigned j = at / Dimension;
            const unsigned d = at % Dimension;
            keys[j][d] = item(p.k, first + j, d);
            values[j][d] = item(p.v, first + j, d);
        }
        __syncthreads();
        for (unsigned j = 0; j < min(tile_keys, end - first); ++j) {
            float score = 0;
            for (unsigned c = 0; c < own_columns; ++c) {
                score += query[c] * keys[j][column(c)];
            }
            for (int distance = warp_lanes / 2; distance >= int{warp_queries}; distance /= 2) {
                score += __shfl_xor_sync(gpulab::all_lanes, score, distance);
            }
            score = p.causal && first + j > i ? -INFINITY : score;
            if (score > largest) {
                const float rescale = __expf(largest - score);
                largest = score;
                total *= rescale;
                for (float& sum : sums) {
                    sum *= rescale;
                }
            }
            const float weight = __expf(score - largest);
            total += weight;
            for (unsigned c = 0; c < own_columns; ++c) {
                sums[c] += weight * values[j][column(c)];
            }
        }
        __syncthreads();
    }
    if (i < p.length) {
        for (unsigned c = 0; c < own_columns; ++c) {
            p.o[head + std::uint64_t{i} * Dimension + column(c)] =
                __float2bfloat16(sums[c] / total);
        }
    }
}

} // namespace

void solve(const Problem& p) {
    const dim3 blocks(gpulab::blocks_for(p.length, threads * own_columns / p.dimension), p.heads);
    gpulab::launch(p.dimension == 64 ? attend<64> : attend<128>, {blocks, threads}, p);
}
