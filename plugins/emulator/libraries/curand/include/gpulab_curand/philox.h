// Philox4x32-10, from Salmon, Moraes, Dror and Shaw's "Parallel random numbers: as easy as 1, 2, 3"
// (2011): ten rounds scramble a 128-bit counter into four numbers.
#pragma once

#include <cuda_runtime.h>

GPULAB_BOTH_SIDES_BEGIN

struct curandStatePhilox4_32_10 {
    uint4 ctr;
    unsigned output[4];
    uint2 key;
    unsigned STATE; // how many of `output` are used up
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};

inline uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; ++round) {
        const uint64_t first = uint64_t{0xd2511f53} * counter.x;
        const uint64_t second = uint64_t{0xcd9e8d57} * counter.z;
        counter = {
            static_cast<unsigned>(second >> 32) ^ counter.y ^ key.x, static_cast<unsigned>(second),
            static_cast<unsigned>(first >> 32) ^ counter.w ^ key.y, static_cast<unsigned>(first)};
        key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
    }
    return counter;
}

namespace gpulab::emulator::philox {

GPULAB_INLINE void advance(curandStatePhilox4_32_10* state, __uint128_t blocks) {
    const uint4 old = state->ctr;
    const __uint128_t sum = blocks + (__uint128_t{old.w} << 96 | __uint128_t{old.z} << 64 |
                                      __uint128_t{old.y} << 32 | old.x);
    state->ctr = {static_cast<unsigned>(sum), static_cast<unsigned>(sum >> 32),
                  static_cast<unsigned>(sum >> 64), static_cast<unsigned>(sum >> 96)};
    const uint4 block = curand_Philox4x32_10(state->ctr, state->key);
    state->output[0] = block.x;
    state->output[1] = block.y;
    state->output[2] = block.z;
    state->output[3] = block.w;
}

} // namespace gpulab::emulator::philox

GPULAB_INLINE void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
    const unsigned used = state->STATE + count % 4;
    state->STATE = used % 4;
    if (count >= 4 || used >= 4) {
        gpulab::emulator::philox::advance(state, count / 4 + used / 4);
    }
}

GPULAB_INLINE void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
    gpulab::emulator::philox::advance(state, __uint128_t{count} << 64);
}

GPULAB_INLINE unsigned curand(curandStatePhilox4_32_10* state) {
    const unsigned result = state->output[state->STATE % 4];
    skipahead(1, state);
    return result;
}

GPULAB_INLINE uint4 curand4(curandStatePhilox4_32_10* state) {
    return {curand(state), curand(state), curand(state), curand(state)};
}

GPULAB_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                               unsigned long long offset, curandStatePhilox4_32_10* state) {
    curandStatePhilox4_32_10 fresh = {};
    fresh.key = {static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32)};
    skipahead_sequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

GPULAB_BOTH_SIDES_END
