// Transposes a matrix with few rows or few columns, which would leave square tiles mostly empty.
//
// Of the input and the output, one has many short rows, and the other has a few long ones. A block
// takes `length` of the short rows. They are one unbroken piece of memory, and become a run of
// `length` floats in each of the long rows.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

#include <bit>

namespace {
namespace narrow {

constexpr unsigned threads = 512;
constexpr unsigned per_thread = 16;
constexpr unsigned capacity = threads * per_thread;
constexpr unsigned widest = 128; // the longest short row

// Where one float is in global memory and in the block's piece, if it exists.
struct Place {
    std::uint64_t global;
    unsigned shared;
    bool exists;
};

template <bool FewColumns>
__global__ void __launch_bounds__(threads) transpose(Problem p, unsigned log2_length) {
    __shared__ float piece[capacity + capacity / 32];
    const auto few = static_cast<unsigned>(FewColumns ? p.columns : p.rows);
    const std::uint64_t many = FewColumns ? p.rows : p.columns;
    const unsigned length = 1U << log2_length;
    const std::uint64_t first = std::uint64_t{blockIdx.x} << log2_length;
    const auto present = static_cast<unsigned>(std::min<std::uint64_t>(length, many - first));

    // One unused word after every 32 spreads a stride that is a power of two over the banks.
    const auto padded = [](unsigned i) { return i + i / 32; };
    const auto in_short_rows = [&](unsigned i) {
        return Place{first * few + i, padded(i), i < present * few};
    };
    const auto in_long_rows = [&](unsigned i) {
        const unsigned row = i >> log2_length;
        const unsigned along = i & (length - 1);
        return Place{row * many + first + along, padded(along * few + row),
                     row < few && along < present};
    };
    const auto source = [&](unsigned i) { return FewColumns ? in_short_rows(i) : in_long_rows(i); };
    const auto target = [&](unsigned i) { return FewColumns ? in_long_rows(i) : in_short_rows(i); };

    float loaded[per_thread];
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
        const Place from = source(k * threads + threadIdx.x);
        loaded[k] = from.exists ? p.in[from.global] : 0;
    }
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
        if (const Place from = source(k * threads + threadIdx.x); from.exists) {
            piece[from.shared] = loaded[k];
        }
    }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < per_thread; ++k) {
        if (const Place to = target(k * threads + threadIdx.x); to.exists) {
            p.out[to.global] = piece[to.shared];
        }
    }
}

void launch(const Problem& p) {
    const auto [few, many] = std::minmax(p.rows, p.columns);
    const std::uint64_t length = std::bit_floor(capacity / few);
    gpulab::launch(few == p.columns ? transpose<true> : transpose<false>,
                   {gpulab::blocks_for(many, length), threads}, p,
                   static_cast<unsigned>(std::countr_zero(length)));
}

} // namespace narrow
} // namespace
