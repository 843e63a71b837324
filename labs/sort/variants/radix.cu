// Sorts by each byte in turn, from the lowest, and never compares two keys. A pass counts the
// digits of each tile, scans the counts to learn where each tile's keys of each digit go, and moves
// them there. Keys with equal digits keep their order, which preserves the work of the earlier
// passes.
#include "digits.cuh"
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

using gpulab::warp_lanes;

constexpr unsigned tile_keys = 1024;

// table[digit][tile] is first a count, and then the number of such keys in the tiles before.
struct Pass {
    unsigned number;
    std::uint64_t n;
    unsigned tiles;
    const unsigned* from;
    unsigned* to;
    unsigned* table;
    unsigned* totals; // of each digit
};

// A block for each tile, and a thread for each digit.
__global__ void count_digits(Pass pass) {
    __shared__ unsigned counts[digits];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned at = threadIdx.x; at < tile_keys; at += digits) {
        if (const std::uint64_t i = std::uint64_t{blockIdx.x} * tile_keys + at; i < pass.n) {
            atomicAdd(&counts[digit_of(pass.from[i], pass.number)], 1);
        }
    }
    __syncthreads();
    pass.table[threadIdx.x * pass.tiles + blockIdx.x] = counts[threadIdx.x];
}

// A block for each digit.
__global__ void scan_counts(Pass pass) {
    __shared__ unsigned total;
    unsigned* row = pass.table + std::uint64_t{blockIdx.x} * pass.tiles;
    unsigned earlier = 0;
    for (unsigned first = 0; first < pass.tiles; first += digits) {
        const unsigned tile = first + threadIdx.x;
        const unsigned count = tile < pass.tiles ? row[tile] : 0;
        const unsigned before = earlier + sum_before(count);
        if (tile < pass.tiles) {
            row[tile] = before;
        }
        if (threadIdx.x == digits - 1) {
            total = before + count;
        }
        __syncthreads();
        earlier = total;
    }
    if (threadIdx.x == 0) {
        pass.totals[blockIdx.x] = earlier;
    }
}

// One warp for each tile, which makes it easy to keep the order.
__global__ void move_keys(Pass pass) {
    __shared__ unsigned next_place[digits];
    unsigned smaller = 0;
    for (unsigned digit = threadIdx.x; digit < digits; digit += warp_lanes) {
        const unsigned total = pass.totals[digit];
        const unsigned end = smaller + gpulab::warp_inclusive_sum(total);
        next_place[digit] = end - total + pass.table[digit * pass.tiles + blockIdx.x];
        smaller = __shfl_sync(gpulab::all_lanes, end, warp_lanes - 1);
    }
    __syncwarp();
    for (unsigned at = threadIdx.x; at < tile_keys; at += warp_lanes) {
        const std::uint64_t i = std::uint64_t{blockIdx.x} * tile_keys + at;
        const unsigned key = i < pass.n ? pass.from[i] : 0;
        const unsigned place = take_place_in_order(next_place, digit_of(key, pass.number));
        if (i < pass.n) {
            pass.to[place] = key;
        }
    }
}

} // namespace

void solve(const Problem& p) {
    const unsigned tiles = gpulab::blocks_for(p.n, tile_keys);
    auto* spare = gpulab::scratch<unsigned>(p.n);
    auto* table = gpulab::scratch<unsigned>(std::uint64_t{digits} * tiles);
    auto* totals = gpulab::scratch<unsigned>(digits);
    const unsigned* from = p.keys;
    for (unsigned number = 0; number < passes; ++number) {
        const Pass pass{number, p.n,   tiles, from, number % 2 == 0 ? spare : p.sorted,
                        table,  totals};
        gpulab::launch(count_digits, {tiles, digits}, pass);
        gpulab::launch(scan_counts, {digits, digits}, pass);
        gpulab::launch(move_keys, {tiles, warp_lanes}, pass);
        from = pass.to;
    }
}
