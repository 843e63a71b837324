// The many steps of a scan move into shared memory. First, each block scans its own tile and
// records the tile's total. Second, the totals are scanned, by the same method. Third, each element
// adds the total of all the tiles before its own. Global memory sees each element only four times.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

// x and y may be the same array.
__global__ void scan_tiles(const unsigned* x, unsigned* y, std::uint64_t n, unsigned* totals) {
    // Each step reads one row and writes the other, so one barrier a step is enough.
    __shared__ unsigned rows[2][threads];
    const unsigned t = threadIdx.x;
    const std::uint64_t i = gpulab::global_thread();
    unsigned sum = i < n ? x[i] : 0;
    for (unsigned distance = 1, row = 0; distance < threads; distance *= 2, row = 1 - row) {
        rows[row][t] = sum;
        __syncthreads();
        if (t >= distance) {
            sum += rows[row][t - distance];
        }
    }
    if (i < n) {
        y[i] = sum;
    }
    if (t == threads - 1) {
        totals[blockIdx.x] = sum;
    }
}

__global__ void add_earlier_tiles(unsigned* y, std::uint64_t n, const unsigned* scanned_totals) {
    const std::uint64_t i = gpulab::global_thread();
    if (blockIdx.x > 0 && i < n) {
        y[i] += scanned_totals[blockIdx.x - 1];
    }
}

void scan(const unsigned* x, unsigned* y, std::uint64_t n) {
    const unsigned tiles = gpulab::blocks_for(n, threads);
    auto* totals = gpulab::scratch<unsigned>(tiles);
    scan_tiles<<<tiles, threads>>>(x, y, n, totals);
    if (tiles > 1) {
        scan(totals, totals, tiles);
        add_earlier_tiles<<<tiles, threads>>>(y, n, totals);
    }
}

} // namespace

void solve(const Problem& problem) {
    scan(problem.x, problem.y, problem.n);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
