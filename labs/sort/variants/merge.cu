// Merges sorted runs in pairs, so log2(n) rounds sort everything. Each key has a thread, which
// finds the key's place by itself: the keys before it in its own run, plus those that a binary
// search counts in the other. The first rounds stay in shared memory.
#include "problem.h"

#include <gpulab/kernel.h>

#include <bit>
#include <utility>

namespace {

constexpr unsigned threads = 512;

// Where keys[i] goes when runs of `run` keys are merged in pairs.
template <class Index>
__device__ Index merged_place(const unsigned* keys, Index n, Index run, Index i) {
    const unsigned key = keys[i];
    const bool is_in_right_run = (i & run) != 0;
    const Index other = min((i ^ run) & ~(run - 1), n);
    Index low = other;
    for (Index high = min(other + run, n); low < high;) {
        const Index middle = (low + high) / 2;
        // Of equal keys, those of the left run go first. Otherwise two would take one place.
        if (const unsigned met = keys[middle]; met < key || (met == key && is_in_right_run)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (i & ~run) + (low - other);
}

__global__ void sort_tiles(const unsigned* from, unsigned* to, std::uint64_t n) {
    __shared__ unsigned tiles[2][threads];
    const std::uint64_t i = gpulab::global_thread();
    unsigned side = 0;
    tiles[side][threadIdx.x] = i < n ? from[i] : ~0U;
    __syncthreads();
    for (unsigned run = 1; run < threads; run *= 2, side = 1 - side) {
        tiles[1 - side][merged_place(tiles[side], threads, run, threadIdx.x)] =
            tiles[side][threadIdx.x];
        __syncthreads();
    }
    if (i < n) {
        to[i] = tiles[side][threadIdx.x];
    }
}

__global__ void merge_runs(const unsigned* from, unsigned* to, std::uint64_t n, std::uint64_t run) {
    if (const std::uint64_t i = gpulab::global_thread(); i < n) {
        to[merged_place(from, n, run, i)] = from[i];
    }
}

} // namespace

void solve(const Problem& p) {
    const unsigned blocks = gpulab::blocks_for(p.n, threads);
    unsigned* current = p.sorted;
    auto* spare = gpulab::scratch<unsigned>(p.n);
    if (std::bit_width(blocks - 1) % 2 != 0) { // so that the last round ends in p.sorted
        std::swap(current, spare);
    }
    gpulab::launch(sort_tiles, {blocks, threads}, p.keys, current, p.n);
    for (std::uint64_t run = threads; run < p.n; run *= 2) {
        gpulab::launch(merge_runs, {blocks, threads}, current, spare, p.n, run);
        std::swap(current, spare);
    }
}
