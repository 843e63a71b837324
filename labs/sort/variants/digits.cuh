// What the two radix sorts share. A digit is one byte of a key.
#pragma once

#include <gpulab/warp.h>

constexpr unsigned digits = 256;
constexpr unsigned passes = 4;

__device__ inline unsigned digit_of(unsigned key, unsigned pass) {
    return __byte_perm(key, 0, 0x4440 + pass);
}

// Each lane takes the next place of its digit, and lanes with the same digit do so in their order.
// No other warp may use `next_place`.
__device__ inline unsigned take_place_in_order([[maybe_unused]] unsigned* next_place,
                                               [[maybe_unused]] unsigned digit) {
    unsigned place = 0;
#if __CUDA_ARCH__ >= 700
    const unsigned lane = threadIdx.x % gpulab::warp_lanes;
    const unsigned alike = __match_any_sync(gpulab::all_lanes, digit);
    place = next_place[digit] + __popc(alike & ((1U << lane) - 1));
    __syncwarp();
    if (alike >> lane == 1) {
        next_place[digit] = place + 1;
    }
    __syncwarp();
#endif
    return place;
}

// The sum of the values of the threads before this one, among the first 256 of the block. All the
// block's threads must call it, and pass a barrier before they call it again.
__device__ inline unsigned sum_before(unsigned value) {
    constexpr unsigned warps = digits / gpulab::warp_lanes;
    __shared__ unsigned warp_sums[warps];
    const unsigned warp = threadIdx.x / gpulab::warp_lanes;
    unsigned sum = gpulab::warp_inclusive_sum(value);
    if (warp < warps && threadIdx.x % gpulab::warp_lanes == gpulab::warp_lanes - 1) {
        warp_sums[warp] = sum;
    }
    __syncthreads();
    for (unsigned other = 0; other < warps; ++other) {
        sum += other < warp ? warp_sums[other] : 0;
    }
    return sum - value;
}
