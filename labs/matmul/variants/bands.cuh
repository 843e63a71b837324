// How the tuned variants read A and B, when they copy them into a layout of their own.
//
// A line is a row of A or a column of B, and a band is 128 neighbouring lines. The bands of A come
// first, and then those of B. Both matrices are padded with zeros to whole bands and steps, so a
// kernel that reads the copy has no edges to test.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned band_lines = 128;
constexpr unsigned step_items = 16; // of a line, along k

struct Bands {
    unsigned of_a;
    unsigned of_b;
    unsigned steps;

    explicit Bands(const Problem& p)
        : of_a(gpulab::blocks_for(p.m, band_lines)), of_b(gpulab::blocks_for(p.n, band_lines)),
          steps(gpulab::blocks_for(p.k, step_items)) {}

    std::uint64_t count() const { return of_a + of_b; }
    // Of a kernel that calls `load_line`.
    gpulab::Shape shape() const { return {dim3(steps, of_a + of_b), band_lines}; }

    // Gives each thread the items of its line, in the step blockIdx.x of the band blockIdx.y.
    __device__ void load_line(float (&items)[step_items], const Problem& p) const {
        const unsigned first = blockIdx.x * step_items;
        if (blockIdx.y >= of_a) {
            const unsigned column = (blockIdx.y - of_a) * band_lines + threadIdx.x;
#pragma unroll
            for (unsigned d = 0; d < step_items; ++d) {
                items[d] = first + d < p.k && column < p.n ? p.b[(first + d) * p.n + column] : 0;
            }
            return;
        }
        // A goes through shared memory, so that its loads are coalesced too.
        __shared__ float rows[band_lines][step_items + 1];
        const unsigned along = threadIdx.x % step_items;
#pragma unroll
        for (unsigned done = 0; done < band_lines; done += band_lines / step_items) {
            const unsigned line = done + threadIdx.x / step_items;
            const unsigned row = blockIdx.y * band_lines + line;
            rows[line][along] =
                row < p.m && first + along < p.k ? p.a[row * p.k + first + along] : 0;
        }
        __syncthreads();
#pragma unroll
        for (unsigned d = 0; d < step_items; ++d) {
            items[d] = rows[threadIdx.x][d];
        }
    }
};

} // namespace
