// Adinets and Merrill's Onesweep, a radix sort whose passes read each key only once. One kernel
// counts the digits of all four passes. In a pass, a block then sorts its tile in shared memory,
// learns from the tiles before it where its keys go, as look_back does in the scan lab, and stores
// them in runs.
//
// Keeping equal digits in order is the costly part. Here each lane simply takes its place with an
// atomic. GPUs serve the lanes in order, but CUDA does not promise that, so the block checks its
// tile while storing it, and repairs it if need be.
#include "digits.cuh"
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

using gpulab::all_lanes;
using gpulab::warp_lanes;

constexpr unsigned threads = 512;
constexpr unsigned thread_keys = 32;
constexpr unsigned window = 4; // tiles that a look back reads at once
constexpr unsigned warps = threads / warp_lanes;
constexpr unsigned tile_keys = threads * thread_keys;
constexpr unsigned counting_threads = 1024;

// What a tile has published about a digit, in one word so that it needs no fence: 0 for nothing,
// its own count plus `own_count`, or the place after its last such key plus `end_place`.
constexpr unsigned own_count = 1;
constexpr unsigned end_place = own_count + tile_keys + 1;

struct Counters {
    unsigned totals[passes][digits];
    unsigned tiles_taken[passes];
};

struct Pass {
    unsigned number;
    unsigned n;
    const unsigned* from;
    unsigned* to;
    Counters* counters;
    volatile unsigned* status; // [tile][digit]
};

struct Shared {
    unsigned keys[1 + tile_keys];   // after a 0, so that each has one before it
    unsigned places[warps][digits]; // first each warp's counts, then its next places in `keys`
    unsigned shifts[digits];        // from a place in `keys` to one in the output
    unsigned tile;
    unsigned pass; // from here the compiler cannot know it, and so keeps no digits in registers
};

// A kernel's blocks may start while the last blocks of the one before it still run.
__device__ void wait_for_last_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// Each lane has a bank to itself: lane l counts byte l % 4 of its key, then the next byte, and so
// on.
__global__ void __launch_bounds__(counting_threads)
    count_digits(Problem p, Counters* counters, uint4* status, std::uint64_t status_vectors) {
    __shared__ unsigned counts[digits][warp_lanes];
    wait_for_last_kernel(); // which lets the first pass start early
    for (unsigned digit = threadIdx.x / warp_lanes; digit < digits;
         digit += counting_threads / warp_lanes) {
        counts[digit][threadIdx.x % warp_lanes] = 0;
    }
    __syncthreads();
    const auto count = [&](unsigned key) {
#pragma unroll
        for (unsigned turn = 0; turn < passes; ++turn) {
            const unsigned bank =
                (threadIdx.x + turn) % passes + threadIdx.x % warp_lanes / passes * passes;
            atomicAdd(&counts[digit_of(key, bank % passes)][bank], 1);
        }
    };
    const auto* vectors = reinterpret_cast<const uint4*>(p.keys);
#pragma unroll 2
    for (std::uint64_t i = gpulab::global_thread(); i < p.n / 4; i += gpulab::grid_threads()) {
        const uint4 keys = __ldg(vectors + i);
        count(keys.x);
        count(keys.y);
        count(keys.z);
        count(keys.w);
    }
    if (gpulab::global_thread() < p.n % 4) {
        count(p.keys[p.n - 1 - threadIdx.x]);
    }
    for (std::uint64_t i = gpulab::global_thread(); i < status_vectors;
         i += gpulab::grid_threads()) {
        status[i] = {};
    }
    __syncthreads();
    const unsigned digit = threadIdx.x / passes;
    unsigned total = 0;
    for (unsigned copy = 0; copy < warp_lanes; copy += passes) {
        total += counts[digit][(threadIdx.x + copy) % warp_lanes];
    }
    atomicAdd(&counters->totals[threadIdx.x % passes][digit], total);
}

// A block has no loads under way for most of its time, so it has the L2 cache fetch a later tile.
__device__ void prefetch_later_tile([[maybe_unused]] const Pass& pass,
                                    [[maybe_unused]] unsigned tile) {
#if __CUDA_ARCH__ >= 900
    constexpr unsigned tiles_ahead = 32;      // 2 MiB
    if (tile + tiles_ahead + 1 < gridDim.x) { // the last tile may be incomplete
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                         pass.from + std::uint64_t{tile + tiles_ahead} * tile_keys),
                     "n"(tile_keys * sizeof(unsigned)));
    }
#endif
}

// Where this tile's first key with the thread's digit goes. Tile 0 only ever publishes an end.
__device__ unsigned look_back(const Pass& pass, unsigned tile) {
    unsigned place = 0;
    for (;;) {
        unsigned words[window];
#pragma unroll
        for (unsigned i = 0; i < window; ++i) {
            words[i] = i < tile ? pass.status[(tile - 1 - i) * digits + threadIdx.x] : 0;
        }
#pragma unroll
        for (const unsigned word : words) {
            if (word >= end_place) {
                return place + word - end_place;
            }
            if (word == 0) {
                break;
            }
            place += word - own_count;
            --tile;
        }
    }
}

// Atomics on one address take turns, so a warp with many equal digits matches them instead. So does
// an incomplete tile, whose filling must stay at the end.
__device__ void sort_tile(Shared& shared, const unsigned (&keys)[thread_keys], bool is_whole) {
    const unsigned number = shared.pass;
    unsigned* next_place = shared.places[threadIdx.x / warp_lanes];
    const unsigned sample = digit_of(keys[0], number);
    const bool is_crowded =
        __popc(__ballot_sync(all_lanes, sample == __shfl_sync(all_lanes, sample, 0))) > 8;
    if (is_crowded || !is_whole) {
#pragma unroll
        for (const unsigned key : keys) {
            shared.keys[take_place_in_order(next_place, digit_of(key, number))] = key;
        }
        return;
    }
    constexpr unsigned batch = 4;
#pragma unroll
    for (unsigned first = 0; first < thread_keys; first += batch) {
        unsigned places[batch];
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) {
            places[i] = atomicAdd(&next_place[digit_of(keys[first + i], number)], 1);
            __syncwarp();
        }
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) {
            shared.keys[places[i]] = keys[first + i];
        }
    }
}

// The tile must be in the order of this pass's digit and the lower ones.
__device__ void store_tile(const Pass& pass, Shared& shared, unsigned count) {
    const unsigned mask = ~0U >> 8 * (passes - 1 - pass.number);
    const auto is_misplaced = [&](unsigned i) {
        return (shared.keys[i] & mask) < (shared.keys[i - 1] & mask);
    };
    const auto store = [&](unsigned i) {
        const unsigned key = shared.keys[i];
        unsigned* to = &pass.to[i + shared.shifts[digit_of(key, pass.number)]];
        const bool needs_repair = is_misplaced(i);
        __stwb(to, key); // known not to be shared memory, so later loads need not wait
        return needs_repair;
    };
    bool needs_repair = count < tile_keys;
    if (count == tile_keys) {
#pragma unroll
        for (unsigned i = 0; i < tile_keys; i += threads) {
            needs_repair |= store(1 + i + threadIdx.x);
        }
    }
    // Odd-even transposition. It only swaps equal digits, so each thread stores to the same places.
    while (__syncthreads_or(needs_repair) != 0) {
#pragma unroll 1
        for (unsigned first = 1; first <= 2; ++first) {
#pragma unroll 1
            for (unsigned i = first + 2 * threadIdx.x; i <= count; i += 2 * threads) {
                if (is_misplaced(i)) {
                    const unsigned key = shared.keys[i];
                    shared.keys[i] = shared.keys[i - 1];
                    shared.keys[i - 1] = key;
                }
            }
            __syncthreads();
        }
        needs_repair = false;
#pragma unroll 1
        for (unsigned i = 1 + threadIdx.x; i <= count; i += threads) {
            needs_repair |= store(i);
        }
    }
}

__global__ void __launch_bounds__(threads, 2) move_keys(Pass pass) {
    Shared& shared = *gpulab::dynamic_shared<Shared>();
    const unsigned warp = threadIdx.x / warp_lanes;
    const unsigned lane = threadIdx.x % warp_lanes;
    for (unsigned digit = 0; digit < digits; digit += warp_lanes) {
        shared.places[warp][digit + lane] = 0;
    }
    wait_for_last_kernel();
    // Blocks may start in any order. With a counter, one waits only for those that are running.
    if (threadIdx.x == 0) {
        shared.tile = atomicAdd(&pass.counters->tiles_taken[pass.number], 1);
        shared.keys[0] = 0;
        shared.pass = pass.number;
        prefetch_later_tile(pass, shared.tile);
    }
    __syncthreads();
    const unsigned tile = shared.tile;
    const unsigned count = min(pass.n - tile * tile_keys, tile_keys);

    unsigned keys[thread_keys];
    const unsigned first = warp * warp_lanes * thread_keys + lane;
    const unsigned* from = pass.from + std::uint64_t{tile} * tile_keys + first;
#pragma unroll
    for (unsigned i = 0; i < thread_keys; ++i) {
        keys[i] = static_cast<int>(i * warp_lanes) < static_cast<int>(count - first)
                      ? from[std::size_t{i} * warp_lanes]
                      : ~0U;
    }
#pragma unroll
    for (const unsigned key : keys) {
        atomicAdd(&shared.places[warp][digit_of(key, pass.number)], 1);
    }
    __syncthreads();

    // From here on, each of the first threads looks after one digit.
    const bool has_digit = threadIdx.x < digits;
    volatile unsigned& status = pass.status[tile * digits + threadIdx.x % digits];
    unsigned own = 0;
    if (has_digit) {
        for (const auto& counts : shared.places) {
            own += counts[threadIdx.x];
        }
        if (tile > 0) {
            status = own + own_count;
        }
    }
    const unsigned start = 1 + sum_before(own);
    if (has_digit) {
        unsigned place = start;
        for (auto& counts : shared.places) {
            const unsigned of_warp = counts[threadIdx.x];
            counts[threadIdx.x] = place;
            place += of_warp;
        }
    }
    __syncthreads();

    sort_tile(shared, keys, count == tile_keys);
    unsigned place =
        tile == 0 ? sum_before(pass.counters->totals[pass.number][threadIdx.x % digits]) : 0;
    if (has_digit) {
        place = tile == 0 ? place : look_back(pass, tile);
        status = place + own + end_place;
        shared.shifts[threadIdx.x] = place - start;
    }
    __syncthreads();
    store_tile(pass, shared, count);
}

void start_pass(const Pass& pass, unsigned tiles) {
    // Two kernels may overlap only if they were compiled with the wait.
    const bool may_overlap = gpulab::once_per_case([] {
        gpulab::resident_blocks(move_keys, threads, sizeof(Shared)); // asks for the shared memory
        cudaFuncAttributes compiled{};
        gpulab::check(cudaFuncGetAttributes(&compiled, move_keys), "cudaFuncGetAttributes");
        return compiled.ptxVersion >= 90;
    });
    cudaLaunchAttribute start_early{};
    start_early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    start_early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{tiles,   threads,      sizeof(Shared),
                                    nullptr, &start_early, may_overlap ? 1U : 0U};
    gpulab::check(cudaLaunchKernelEx(&config, move_keys, pass), "kernel launch");
}

} // namespace

void solve(const Problem& p) {
    const unsigned tiles = gpulab::blocks_for(p.n, tile_keys);
    const std::uint64_t words = std::uint64_t{tiles} * digits;
    auto* spare = gpulab::scratch<unsigned>(p.n);
    auto* status = gpulab::scratch<unsigned>(passes * words);
    auto* counters = gpulab::scratch<Counters>(1);
    gpulab::clear(counters);
    const unsigned blocks = std::min(gpulab::blocks_for(p.n, std::uint64_t{8} * counting_threads),
                                     gpulab::resident_blocks(count_digits, counting_threads));
    gpulab::launch(count_digits, {blocks, counting_threads}, p, counters,
                   reinterpret_cast<uint4*>(status), passes * words / 4);
    const unsigned* from = p.keys;
    for (unsigned number = 0; number < passes; ++number) {
        unsigned* to = number % 2 == 0 ? spare : p.sorted;
        start_pass(
            {number, static_cast<unsigned>(p.n), from, to, counters, status + number * words},
            tiles);
        from = to;
    }
}
