// Crosses out the multiples of the table's primes in a segment. The time goes here.
//
// Shared memory serves one warp's atomic in a cycle, and a multiprocessor issues four instructions
// in that time, so every instruction in these loops counts. No lane leaves a loop before the
// others, and none branches around its atomic: one that has run off the segment writes to a spare
// tile.
#pragma once

#include "presieve.cuh"
#include "prime_table.cuh"

namespace wheel {

// The smallest primes have so many multiples that every warp takes a share of each.
constexpr unsigned primes_by_slices = 32;
// A prime with fewer multiples in the segment than this is not worth a whole warp.
constexpr unsigned fewest_multiples_for_warp = 96;
// More steps between two tests of a loop's end save instructions, but overshoot further.
constexpr unsigned steps_per_pass = 4;
// A thread works on several primes at once, so that their loads and atomics overlap.
constexpr unsigned primes_per_thread = 4;

// A warp crosses out a prime's multiples from the place `first` on, through at least `tiles` tiles.
// Each lane takes every 32nd multiple. Those all lie in one bank, which it has to itself.
__device__ inline void cross_out_in_banks(const Segment& segment, unsigned first, unsigned prime,
                                          unsigned tiles) {
    const unsigned place = first + lane() * prime;
    unsigned* bank = segment.words + place % lanes;
    const unsigned spare = segment.tiles * 32;
    unsigned bit = place / lanes; // counts through this bank's words only
#pragma unroll 1
    for (unsigned covered = 0; covered < tiles * 32; covered += steps_per_pass * prime) {
#pragma unroll
        for (unsigned step = 0; step < steps_per_pass; ++step) {
            bit = min(bit, spare);
            atomicOr(bank + (bit & ~31U), 1U << (bit % 32));
            bit += prime;
        }
    }
}

// A warp crosses out the primes begin, begin + stride, ... before `end`, in some tiles. The lanes
// find the first multiples of 32 primes at once, and then take those primes in turn.
__device__ inline void cross_out_by_warp(const Segment& segment, Slice tiles,
                                         const TablePrime* primes, unsigned begin, unsigned end,
                                         unsigned stride) {
    const unsigned start = tiles.first * tile_places;
    for (unsigned batch = begin; batch < end; batch += lanes * stride) {
        const TablePrime mine = primes[min(batch + lane() * stride, end - 1)];
        const unsigned my_first = start + mine.first_place(segment.number_at(start));
        const auto owners = static_cast<int>(min((end - batch + stride - 1) / stride, lanes));
        for (int owner = 0; owner < owners; ++owner) {
            cross_out_in_banks(segment, __shfl_sync(all_lanes, my_first, owner),
                               __shfl_sync(all_lanes, mine.prime, owner), tiles.end - tiles.first);
        }
    }
}

// Each lane of a warp crosses out primes of its own, from `begin` on. The banks are random now.
__device__ inline void cross_out_by_lanes(const Segment& segment, const TablePrime* primes,
                                          unsigned begin, unsigned end) {
    unsigned prime[primes_per_thread];
    unsigned place[primes_per_thread];
#pragma unroll
    for (unsigned i = 0; i < primes_per_thread; ++i) {
        const TablePrime mine = primes[min(begin + i * lanes + lane(), end - 1)];
        prime[i] = mine.prime;
        place[i] = mine.first_place(segment.number_at(0));
    }
    // Neighbouring primes are of about the same size, so the smallest wastes few of their steps.
    const unsigned smallest = primes[begin].prime;
    const unsigned spare = segment.places() + lane();
#pragma unroll 1
    for (unsigned covered = 0; covered < segment.places(); covered += smallest) {
#pragma unroll
        for (unsigned i = 0; i < primes_per_thread; ++i) {
            place[i] = min(place[i], spare);
            cross_out(segment.words, place[i]);
            place[i] += prime[i];
        }
    }
}

// All lanes call this, and get the index of the first prime of their next batch.
__device__ inline unsigned take_batch(unsigned* queue) {
    const unsigned first = lane() == 0 ? atomicAdd(queue, lanes * primes_per_thread) : 0;
    return __shfl_sync(all_lanes, first, 0);
}

// All threads call this once they have filled their slices. The segment is sieved when it returns.
__device__ inline void cross_out_table_primes(const Segment& segment, const PrimeTable& table) {
    const double root = sqrt(static_cast<double>(segment.base) + segment.end);
    const unsigned end = table.count_up_to(static_cast<std::uint64_t>(root) + 1);
    const unsigned slices_end = min(SmallestPrimes::primes_done + primes_by_slices, end);
    const unsigned warps_end =
        max(slices_end, min(table.count_up_to(segment.places() / fewest_multiples_for_warp), end));

    // The warps that finish early take more of the batches.
    __shared__ unsigned queue;
    if (threadIdx.x == 0) {
        queue = warps_end;
    }
    // Nobody reads the spare tile, but its atomics should not start from garbage.
    if (threadIdx.x < lanes) {
        segment.words[segment.tiles * lanes + threadIdx.x] = 0;
    }
    __syncthreads();

    cross_out_by_warp(segment, slice_of_warp(segment), table.primes, SmallestPrimes::primes_done,
                      slices_end, 1);
    // Dealing the primes like cards gives each warp its share of the small, costly ones.
    cross_out_by_warp(segment, {0, segment.tiles}, table.primes, slices_end + threadIdx.x / lanes,
                      warps_end, blockDim.x / lanes);
    for (unsigned batch = take_batch(&queue); batch < end; batch = take_batch(&queue)) {
        cross_out_by_lanes(segment, table.primes, batch, end);
    }
    __syncthreads();
}

} // namespace wheel
