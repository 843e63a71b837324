// Barriers, fences, shuffles, votes and warp reductions.
#pragma once

#include "abi.h"
#include "atomics.h"
#include "builtins.h"
#include "keywords.h"

#include <type_traits>

namespace gpulab::emulator {

inline unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
inline unsigned lane() {
    return thread_rank() % warpSize;
}

GPULAB_INLINE int barrier(int kind, bool vote, Site site) {
    return gpulab_emulator_barrier(kind, vote, site.file, site.line);
}

inline uint64_t collective(int operation, unsigned mask, uint64_t value, Site site) {
    return gpulab_emulator_warp(operation, mask, value, 0, site.file, site.line);
}

inline unsigned active_lanes(Site site) {
    return collective(GPULAB_EMULATOR_ACTIVE, ~0U, 0, site);
}

template <class T>
uint64_t to_bits(T value) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
T shuffle(unsigned mask, T value, unsigned source, Site site) {
    static_assert(std::is_trivially_copyable_v<T>, "only plain values can be shuffled");
    uint64_t words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, static_cast<const void*>(&value), sizeof value);
    for (uint64_t& word : words) {
        word =
            gpulab_emulator_warp(GPULAB_EMULATOR_SHUFFLE, mask, word, source, site.file, site.line);
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
}

// The first lane of the caller's group of `width` lanes.
inline unsigned group_start(int width, Site site) {
    if (width < 1 || width > warpSize || (width & (width - 1)) != 0) {
        gpulab_emulator_trap("shuffles with a width that is not a power of two from 1 to 32",
                             site.file, site.line);
    }
    return lane() & ~(width - 1U);
}

} // namespace gpulab::emulator

GPULAB_INLINE void __syncthreads(GPULAB_SITE) {
    barrier(GPULAB_EMULATOR_SYNCTHREADS, false, site);
}
inline int __syncthreads_count(int vote, GPULAB_SITE) {
    return barrier(GPULAB_EMULATOR_SYNCTHREADS, vote != 0, site);
}
inline int __syncthreads_or(int vote, GPULAB_SITE) {
    return __syncthreads_count(vote, site) != 0;
}
inline int __syncthreads_and(int vote, GPULAB_SITE) {
    return __syncthreads_count(!vote, site) == 0;
}
inline void __syncwarp(unsigned mask = ~0U, GPULAB_SITE) {
    collective(GPULAB_EMULATOR_SYNCWARP, mask, 0, site);
}

GPULAB_INLINE void __threadfence() {
    fence(gpulab::emulator::Scope::device);
}
GPULAB_INLINE void __threadfence_block() {
    fence(gpulab::emulator::Scope::block);
}
GPULAB_INLINE void __threadfence_system() {
    fence(gpulab::emulator::Scope::system);
}
inline void __nanosleep(unsigned /*nanoseconds*/) {
    gpulab_emulator_poll();
}
[[noreturn]] inline void __trap(GPULAB_SITE) {
    gpulab_emulator_trap("calls __trap()", site.file, site.line);
}

// `+value` promotes small integers, as CUDA's overloads do.
template <class T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize, GPULAB_SITE) {
    return shuffle(mask, +value, group_start(width, site) + (source & (width - 1)), site);
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize, GPULAB_SITE) {
    const unsigned self = gpulab::emulator::lane();
    delta %= warpSize;
    return shuffle(mask, +value, self >= group_start(width, site) + delta ? self - delta : self,
                   site);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize, GPULAB_SITE) {
    const unsigned self = gpulab::emulator::lane();
    const unsigned source = self + delta % warpSize;
    return shuffle(mask, +value, source < group_start(width, site) + width ? source : self, site);
}

// A lane may read from an earlier group, but not from a later one.
template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize, GPULAB_SITE) {
    const unsigned self = gpulab::emulator::lane();
    const unsigned source = (self ^ flip) % warpSize;
    return shuffle(mask, +value, source < group_start(width, site) + width ? source : self, site);
}

inline unsigned __activemask(GPULAB_SITE) {
    return collective(GPULAB_EMULATOR_ACTIVE, ~0U, 1, site);
}
inline unsigned __ballot_sync(unsigned mask, int vote, GPULAB_SITE) {
    return collective(GPULAB_EMULATOR_BALLOT, mask, vote != 0, site);
}
inline int __any_sync(unsigned mask, int vote, GPULAB_SITE) {
    return __ballot_sync(mask, vote, site) != 0;
}
inline int __all_sync(unsigned mask, int vote, GPULAB_SITE) {
    return __ballot_sync(mask, !vote, site) == 0;
}

template <class T>
unsigned __match_any_sync(unsigned mask, T value, GPULAB_SITE) {
    return collective(GPULAB_EMULATOR_MATCH, mask, gpulab::emulator::to_bits(value), site);
}

template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* same, GPULAB_SITE) {
    const unsigned present = __ballot_sync(mask, 1, site);
    *same = __match_any_sync(mask, value, site) == present;
    return *same ? present : 0;
}

inline int __uni_sync(unsigned mask, int vote, GPULAB_SITE) {
    int same = 0;
    __match_all_sync(mask, vote != 0, &same, site);
    return same;
}

#define GPULAB_REDUCTION(name, T, operation)                                                       \
    inline T __reduce_##name##_sync(unsigned mask, T value, GPULAB_SITE) {                         \
        return static_cast<T>(collective(operation, mask, static_cast<int64_t>(value), site));     \
    }
GPULAB_REDUCTION(add, int, GPULAB_EMULATOR_ADD)
GPULAB_REDUCTION(min, int, GPULAB_EMULATOR_MIN)
GPULAB_REDUCTION(max, int, GPULAB_EMULATOR_MAX)
GPULAB_REDUCTION(add, unsigned, GPULAB_EMULATOR_ADD)
GPULAB_REDUCTION(min, unsigned, GPULAB_EMULATOR_MIN)
GPULAB_REDUCTION(max, unsigned, GPULAB_EMULATOR_MAX)
GPULAB_REDUCTION(and, unsigned, GPULAB_EMULATOR_AND)
GPULAB_REDUCTION(or, unsigned, GPULAB_EMULATOR_OR)
GPULAB_REDUCTION(xor, unsigned, GPULAB_EMULATOR_XOR)
#undef GPULAB_REDUCTION
