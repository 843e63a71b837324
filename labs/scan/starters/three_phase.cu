// Exercise scan/three_phase: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

__global__ void scan_tiles(const unsigned* x, unsigned* y, std::uint64_t n, unsigned* totals) {
    // TODO: scan this block's tile of x in shared memory, and store it in y.
    // TODO: store the tile's total in totals[blockIdx.x].
}

void solve(const Problem& p) {
    const unsigned tiles = (p.n + threads - 1) / threads;
    unsigned* totals = nullptr;
    cudaMalloc(&totals, tiles * sizeof(unsigned));
    scan_tiles<<<tiles, threads>>>(p.x, p.y, p.n, totals);
    // TODO: scan the totals. There may be more of them than one tile holds.
    // TODO: add to each element the total of all the tiles before its own.
    cudaFree(totals);
}
