#include "problem.h"

#include <cuda_runtime.h>

// Brent and Kung's tree in shared memory, with two elements for each of 32 threads.
__global__ void scan_tiles(const unsigned* x, unsigned* y, size_t n, unsigned* totals) {
    __shared__ unsigned tile[64];
    const size_t first = (size_t)blockIdx.x * 64;
    for (unsigned k = threadIdx.x; k < 64; k += 32) {
        tile[k] = first + k < n ? x[first + k] : 0;
    }
    for (unsigned s = 1; s < 64; s *= 2) {
        __syncthreads();
        if (const unsigned k = (threadIdx.x + 1) * 2 * s - 1; k < 64) {
            tile[k] += tile[k - s];
        }
    }
    for (unsigned s = 16; s > 0; s /= 2) {
        __syncthreads();
        if (const unsigned k = (threadIdx.x + 1) * 2 * s - 1; k + s < 64) {
            tile[k + s] += tile[k];
        }
    }
    __syncthreads();
    for (unsigned k = threadIdx.x; k < 64 && first + k < n; k += 32) {
        y[first + k] = tile[k];
    }
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = tile[63];
    }
}

// One thread is enough for the few totals.
__global__ void scan_totals(unsigned* totals, unsigned count) {
    unsigned before = 0;
    for (unsigned k = 0; k < count; ++k) {
        const unsigned total = totals[k];
        totals[k] = before;
        before += total;
    }
}

__global__ void add_totals(unsigned* y, size_t n, const unsigned* totals) {
    const size_t i = (size_t)blockIdx.x * 64 + threadIdx.x;
    if (i < n) {
        y[i] += totals[blockIdx.x];
    }
}

void solve(const Problem& p) {
    const unsigned tiles = (p.n + 63) / 64;
    unsigned* totals = nullptr;
    cudaMalloc(&totals, tiles * sizeof(unsigned));
    scan_tiles<<<tiles, 32>>>(p.x, p.y, p.n, totals);
    scan_totals<<<1, 1>>>(totals, tiles);
    add_totals<<<tiles, 64>>>(p.y, p.n, totals);
    cudaFree(totals);
}
