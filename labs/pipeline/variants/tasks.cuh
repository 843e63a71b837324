// The three tasks, for the variants that differ only in how they keep them in order.
//
// The work is all memory traffic. One 8-byte load per thread cannot keep a modern GPU's memory
// busy, so a block takes a tile of two elements per thread, and each thread starts both of its
// loads before its first store.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

constexpr unsigned per_thread = 2;

template <unsigned PerThread = per_thread>
unsigned tile_count(const Problem& problem) {
    return gpulab::blocks_for(problem.n, std::uint64_t{problem.block} * PerThread);
}

__device__ inline std::int64_t x_at(const Problem& problem, std::uint64_t t) {
    return problem.x == nullptr ? static_cast<std::int64_t>(t) : problem.x[t];
}

// Sets out[t] = value(t) over one tile. Neighbouring threads take neighbouring elements, so that a
// warp's accesses coalesce, backwards as well as forwards.
template <unsigned PerThread = per_thread, class Value>
__device__ void fill_tile(std::int64_t* out, std::uint64_t n, std::uint64_t tile, Value value) {
    const std::uint64_t first = tile * blockDim.x * PerThread + threadIdx.x;
    std::int64_t values[PerThread] = {};
    for (std::uint64_t k = 0; k < PerThread; ++k) {
        if (const std::uint64_t t = first + k * blockDim.x; t < n) {
            values[k] = value(t);
        }
    }
    for (std::uint64_t k = 0; k < PerThread; ++k) {
        if (const std::uint64_t t = first + k * blockDim.x; t < n) {
            out[t] = values[k];
        }
    }
}

template <unsigned PerThread = per_thread>
__device__ void task_a(const Problem& p, std::uint64_t tile) {
    fill_tile<PerThread>(p.a, p.n, tile, [&](std::uint64_t t) { return x_at(p, t) * x_at(p, t); });
}

template <unsigned PerThread = per_thread>
__device__ void task_b(const Problem& p, std::uint64_t tile) {
    fill_tile<PerThread>(p.b, p.n, tile, [&](std::uint64_t t) {
        return p.a[p.n - t - 1] - static_cast<std::int64_t>(t);
    });
}

template <unsigned PerThread = per_thread>
__device__ void task_c(const Problem& p, std::uint64_t tile) {
    fill_tile<PerThread>(p.c, p.n, tile, [&](std::uint64_t t) { return p.b[p.n - t - 1] + 4; });
}
