// The first kernel of both variants: it bounds the spectrum, scales the matrix and settles which
// eigenvalues are wanted.
//
// Every eigenvalue is within |e[i-1]| + |e[i]| of some d[i] (Gershgorin's theorem). Scaling by a
// power of two is exact, and keeps e^2 from overflowing when the entries are as large as 1e300.
#pragma once

#include "../problem.h"
#include "interval.cuh"
#include "sturm_count.cuh"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned prepare_threads = 256;

// What the search needs to know, in the units of the scaled matrix.
template <class Real>
struct Search {
    Interval<Real> start; // holds every wanted eigenvalue
    Real norm;            // in [1, 2), or 0
    Real narrow_enough;   // from `tolerance` and `min_abs_interval`
    int exponent;         // T is the scaled matrix times 2^exponent
    unsigned begin;
    unsigned end;
};

// Device memory that the first kernel fills.
template <class Real>
struct Prepared {
    unsigned n;
    Row<Real>* rows;
    Search<Real>* search;
};

template <class Real>
struct Entries {
    Real before;
    Real d;
    Real after;
};

// Calls `visit(i, entries)` for this thread's rows. It loads several before it visits any, so that
// their trips to memory overlap.
template <class Real, class Visit>
__device__ void for_each_row(const Arrays<Real>& matrix, unsigned n, Visit visit) {
    constexpr unsigned batch = 8;
    for (unsigned first = threadIdx.x; first < n; first += batch * prepare_threads) {
        Entries<Real> rows[batch];
#pragma unroll
        for (unsigned j = 0; j < batch; ++j) {
            const unsigned i = std::min(first + j * prepare_threads, n - 1);
            rows[j] = {i > 0 ? matrix.e[i - 1] : 0, matrix.d[i], matrix.e[i]};
        }
#pragma unroll
        for (unsigned j = 0; j < batch; ++j) {
            if (const unsigned i = first + j * prepare_threads; i < n) {
                visit(i, rows[j]);
            }
        }
    }
}

// All threads of the block call this, and all get the result.
template <class Real>
__device__ Interval<Real> gershgorin_bounds(const Arrays<Real>& matrix, unsigned n) {
    Interval<Real> bounds = nothing<Real>();
    for_each_row(matrix, n, [&](unsigned, Entries<Real> row) {
        const Real radius = std::abs(row.before) + std::abs(row.after);
        bounds = hull(bounds, {row.d - radius, row.d + radius});
    });
    return hull_of_block<prepare_threads>(bounds);
}

// A parameter in the units of the scaled matrix. Beyond 4 it is past every eigenvalue and width.
template <class Real>
__device__ Real scaled_parameter(double value, int exponent) {
    return static_cast<Real>(std::fmax(-4.0, std::fmin(std::scalbn(value, -exponent), 4.0)));
}

template <class Real>
__global__ void prepare_kernel(Problem problem, Arrays<Real> matrix, Prepared<Real> prepared) {
    const unsigned n = prepared.n;
    const Interval<Real> bounds = gershgorin_bounds(matrix, n);
    const Real norm = std::fmax(-bounds.lo, bounds.hi);
    const int exponent = norm > 0 ? std::ilogb(norm) : 0;
    const Real scale = std::scalbn(Real{1}, -exponent);
    for_each_row(matrix, n, [&](unsigned i, Entries<Real> row) {
        const Real e = row.before * scale;
        prepared.rows[i] = {row.d * scale, e * e};
    });

    Interval<Real> start{bounds.lo * scale, bounds.hi * scale};
    Indices found = problem.wanted;
    if (problem.by_value) {
        __syncthreads();
        const Real above = scaled_parameter<Real>(problem.above, exponent);
        const Real up_to = scaled_parameter<Real>(problem.up_to, exponent);
        start = {std::fmax(start.lo, above), std::fmin(start.hi, up_to)};
        if (threadIdx.x < 2) {
            const unsigned count = count_up_to(prepared.rows, n, threadIdx.x == 0 ? above : up_to);
            found = {count, std::max(count, __shfl_sync(0b11, count, 1))};
        }
    }
    if (threadIdx.x == 0) {
        *problem.found = found;
        *prepared.search = {start,
                            norm * scale,
                            std::fmax(scaled_parameter<Real>(problem.tolerance, exponent),
                                      static_cast<Real>(problem.min_abs_interval)),
                            exponent,
                            static_cast<unsigned>(found.begin),
                            static_cast<unsigned>(found.end)};
    }
}

// The lab keeps n at or below 2^26, so the kernels count rows in 32 bits.
template <class Real>
Prepared<Real> prepare(const Problem& problem, const Arrays<Real>& matrix) {
    const Prepared<Real> prepared{static_cast<unsigned>(problem.n),
                                  gpulab::scratch<Row<Real>>(problem.n),
                                  gpulab::scratch<Search<Real>>(1)};
    prepare_kernel<Real><<<1, prepare_threads>>>(problem, matrix, prepared);
    gpulab::check(cudaGetLastError(), "kernel launch");
    return prepared;
}

} // namespace
