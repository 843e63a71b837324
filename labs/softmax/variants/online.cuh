// Milakov and Gimelshein's online softmax, which finds the largest item and the total in one pass.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>
#include <gpulab/warp.h>

#include <cfloat>

namespace {

// Some items of a row: the largest, and the total of exp(item - largest).
struct alignas(8) Summary {
    float largest;
    float total;

    // Not -infinity, since an item may be that too, and their difference would be NaN.
    __device__ static Summary of_nothing() { return {-FLT_MAX, 0}; }

    // Each item becomes exp(item - largest).
    template <unsigned Count>
    __device__ static Summary turn_into_powers(float (&items)[Count]) {
        Summary all = of_nothing();
#pragma unroll
        for (unsigned i = 0; i < Count; ++i) {
            all.largest = fmaxf(all.largest, items[i]);
        }
#pragma unroll
        for (unsigned i = 0; i < Count; ++i) {
            items[i] = __expf(items[i] - all.largest);
            all.total += items[i];
        }
        return all;
    }

    __device__ float total_against(float larger) const { return total * __expf(largest - larger); }

    __device__ void add(Summary other) {
        const float larger = fmaxf(largest, other.largest);
        *this = {larger, total_against(larger) + other.total_against(larger)};
    }

    __device__ Summary of_warp(int lanes = gpulab::warp_lanes) const {
        const float larger = gpulab::warp_max(largest, lanes);
        return {larger, gpulab::warp_sum(total_against(larger), lanes)};
    }
};

// A block for each row.
template <unsigned Threads>
__global__ void __launch_bounds__(Threads) online_softmax(Problem p) {
    constexpr unsigned block_warps = Threads / gpulab::warp_lanes;
    __shared__ Summary summaries[block_warps];
    const float* x = p.x + std::uint64_t{blockIdx.x} * p.columns;
    float* y = p.y + std::uint64_t{blockIdx.x} * p.columns;
    // Several items at a time, so that their loads overlap and they share a rescale.
    float items[4];
    const auto load = [&](unsigned first) {
        for (unsigned i = 0; i < 4; ++i) {
            items[i] = first + i * Threads < p.columns ? x[first + i * Threads] : -INFINITY;
        }
    };

    Summary summary = Summary::of_nothing();
    for (unsigned first = threadIdx.x; first < p.columns; first += 4 * Threads) {
        load(first);
        summary.add(Summary::turn_into_powers(items));
    }
    summary = summary.of_warp();
    if (threadIdx.x % gpulab::warp_lanes == 0) {
        summaries[threadIdx.x / gpulab::warp_lanes] = summary;
    }
    __syncthreads();
    summary = summaries[threadIdx.x % block_warps].of_warp(block_warps);

    const float share = 1 / summary.total;
    for (unsigned first = threadIdx.x; first < p.columns; first += 4 * Threads) {
        load(first);
        for (unsigned i = 0; i < 4; ++i) {
            if (const unsigned c = first + i * Threads; c < p.columns) {
                y[c] = __expf(items[i] - summary.largest) * share;
            }
        }
    }
}

} // namespace
