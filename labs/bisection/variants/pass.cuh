// One pass of a block over the matrix, from both ends to the middle, with a shift for each thread.
//
// Each step of a recurrence waits for the one before, and a multiprocessor may have only one warp
// for each scheduler to hide that wait. So a thread runs two side by side. The rows come through
// shared memory, whose speed would be the limit if each recurrence loaded its own. So two lanes
// work together: one takes both their shifts down from the top, and the other up from the bottom.
#pragma once

#include "determinant.cuh"
#include "prepare.cuh"

namespace {

// The threads of a block that take a sample: a warp for each scheduler of a multiprocessor.
constexpr unsigned samplers = 128;
constexpr unsigned partner_lane = warp_size / 2; // how far away the other lane of a pair is
constexpr unsigned tile_steps = 1024;
constexpr unsigned unrolled_steps = 2 * group_rows;

// The rows of one step: that of the top half of the matrix, and that of its bottom half.
template <class Real>
using Step = Row<Real>[2];

// Fills the tile with the rows of the steps from `first` on. All threads of the block call this.
template <class Real>
__device__ void load_tile(const Prepared<Real>& matrix, unsigned first, unsigned steps,
                          Step<Real>* tile) {
    const auto row = [&](unsigned i) { return shrunk_row(matrix.rows, matrix.n, i); };
    const unsigned sampler = threadIdx.x % samplers;
    Step<Real> loaded[tile_steps / samplers];
#pragma unroll
    for (unsigned j = 0; j < tile_steps / samplers; ++j) {
        const unsigned step = first + j * samplers + sampler;
        const unsigned mirror = 2 * steps - 1 - step;
        loaded[j][0] = row(step);
        // Going up, a row is joined to the one before it by the e of the row below.
        loaded[j][1] = {row(mirror).d, row(mirror + 1).e_squared};
    }
    __syncthreads();
    if (threadIdx.x < samplers) {
#pragma unroll
        for (unsigned j = 0; j < tile_steps / samplers; ++j) {
            tile[j * samplers + sampler][0] = loaded[j][0];
            tile[j * samplers + sampler][1] = loaded[j][1];
        }
    }
    __syncthreads();
}

template <class Real>
__device__ void run_tile(const Step<Real>* tile, unsigned steps, unsigned half, Minors<Real>& own,
                         Minors<Real>& partners) {
#pragma unroll 1
    for (unsigned first = 0; first < steps; first += unrolled_steps) {
#pragma unroll
        for (unsigned step = 0; step < unrolled_steps; ++step) {
            const Row<Real> row = tile[first + step][half];
            own.add(row, step);
            partners.add(row, step);
        }
    }
}

// All threads of the block call this, and the samplers get a result. A matrix that fits the tile
// stays there after the first pass.
template <class Real>
__device__ Sample<Real> take_sample(const Prepared<Real>& matrix, Real x, bool is_first_pass) {
    __shared__ Step<Real> tile[tile_steps];
    const unsigned steps =
        (matrix.n + 2 * unrolled_steps - 1) / (2 * unrolled_steps) * unrolled_steps;
    const Real middle_e_squared = shrunk_row(matrix.rows, matrix.n, steps).e_squared;
    const unsigned half = threadIdx.x / partner_lane % 2;
    Minors<Real> own(x);
    Minors<Real> partners(__shfl_xor_sync(all_lanes, x, partner_lane));
    for (unsigned first = 0; first < steps; first += tile_steps) {
        if (is_first_pass || steps > tile_steps) {
            load_tile(matrix, first, steps, tile);
        }
        if (threadIdx.x < samplers) {
            run_tile(tile, std::min(steps - first, unsigned{tile_steps}), half, own, partners);
        }
    }
    // Upside down, the matrix has the same eigenvalues, so either half can count as the top.
    return own.joined(partners.swapped_with(partner_lane), middle_e_squared);
}

} // namespace
