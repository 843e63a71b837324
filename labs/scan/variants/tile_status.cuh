// How a tile of the look-back scan learns the sum of all the tiles before it.
#pragma once

#include <gpulab/warp.h>

#include <cstdint>

// What a tile has published so far: nothing, its own sum, or the sum of all tiles up to its own.
enum class Known : unsigned { nothing, own_sum, running_sum };

// The state and the sum share one word, so they arrive together and need no fence. Each word has a
// 32-byte sector to itself: hundreds of warps poll these words, and packed ones are much slower.
struct alignas(32) TileStatus {
    volatile std::uint64_t word;

    __device__ void publish(Known known, unsigned sum) {
        word = static_cast<std::uint64_t>(known) << 32 | sum;
    }
};

// A whole warp calls this, and reads the status of 32 tiles at a time, going back from the nearest.
// It adds up their own sums until it meets a running sum, which stands for all the rest.
__device__ inline unsigned sum_of_earlier_tiles(const TileStatus* status, unsigned tile) {
    const unsigned lane = threadIdx.x % gpulab::warp_lanes;
    constexpr auto before_first_tile = static_cast<std::uint64_t>(Known::running_sum) << 32;
    unsigned sum = 0;
    for (unsigned back = lane + 1;;) {
        const std::uint64_t word = back <= tile ? status[tile - back].word : before_first_tile;
        const auto known = static_cast<Known>(word >> 32);
        const unsigned running = __ballot_sync(gpulab::all_lanes, known == Known::running_sum);
        // The lanes up to the first with a running sum, or all of them if there is none.
        const bool is_needed = ((running ^ (running - 1)) >> lane & 1) != 0;
        if (__any_sync(gpulab::all_lanes, is_needed && known == Known::nothing)) {
            continue;
        }
        sum += is_needed ? static_cast<unsigned>(word) : 0;
        if (running != 0) {
            return gpulab::warp_sum(sum);
        }
        back += gpulab::warp_lanes;
    }
}

// Publishes the tile's own sum before it waits, so that later tiles need not wait for this wait.
__device__ inline unsigned look_back(TileStatus* status, unsigned tile, unsigned own_sum) {
    const bool is_first_lane = threadIdx.x % gpulab::warp_lanes == 0;
    if (is_first_lane) {
        status[tile].publish(Known::own_sum, own_sum);
    }
    const unsigned earlier = sum_of_earlier_tiles(status, tile);
    if (is_first_lane) {
        status[tile].publish(Known::running_sum, earlier + own_sum);
    }
    return earlier;
}
