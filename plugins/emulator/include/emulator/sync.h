// Barriers, fences, shuffles, votes and warp reductions. Clang has __syncthreads() built in.
#pragma once

#include "abi.h"
#include "builtins.h"

#include <type_traits>

namespace gpulab::emulator {

__device__ inline unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned lane() {
    return __nvvm_read_ptx_sreg_laneid();
}

// A value of any size goes a word at a time.
template <class T, class Move>
__device__ T move_words(T value, Move move) {
    static_assert(std::is_trivially_copyable_v<T>, "only plain values can be shuffled");
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, static_cast<const void*>(&value), sizeof value);
    for (unsigned& word : words) {
        word = move(word);
    }
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
}

// The part of a shuffle's last operand that cuts the warp into groups.
__device__ inline int groups_of(int width) {
    if (width < 1 || width > warpSize || (width & (width - 1)) != 0) {
        gpulab_emulator_trap("shuffles with a width that is not a power of two from 1 to 32");
    }
    return (warpSize - width) << 8;
}

template <class T>
__device__ T shuffle(unsigned mask, T value, unsigned source) {
    return move_words(value, [=](unsigned word) {
        return __nvvm_shfl_sync_idx_i32(mask, static_cast<int>(word), static_cast<int>(source), 31);
    });
}

template <class T>
__device__ uint64_t to_bits(T value) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

} // namespace gpulab::emulator

__device__ inline int __syncthreads_count(int vote) {
    int votes = 0;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
                 : "=r"(votes)
                 : "r"(vote)
                 : "memory");
    return votes;
}
__device__ inline int __syncthreads_or(int vote) {
    return __syncthreads_count(vote) != 0;
}
__device__ inline int __syncthreads_and(int vote) {
    return __syncthreads_count(!vote) == 0;
}
__device__ inline void __barrier_sync(unsigned number) {
    asm volatile("barrier.sync %0;" : : "r"(number) : "memory");
}
__device__ inline void __barrier_sync_count(unsigned number, unsigned threads) {
    asm volatile("barrier.sync %0, %1;" : : "r"(number), "r"(threads) : "memory");
}
__device__ inline void __syncwarp(unsigned mask = ~0U) {
    __nvvm_bar_warp_sync(mask);
}

__device__ inline void __threadfence() {
    __nvvm_membar_gl();
}
__device__ inline void __threadfence_block() {
    __nvvm_membar_cta();
}
__device__ inline void __threadfence_system() {
    __nvvm_membar_sys();
}
__device__ inline void __nanosleep(unsigned nanoseconds) {
    asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}
[[noreturn]] __device__ inline void __trap() {
    __builtin_trap();
}

__device__ inline void cudaGridDependencySynchronize() {
    asm volatile("griddepcontrol.any_gpu.wait;" ::: "memory");
}
// Here the next kernel never starts early.
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}

// `+value` promotes small integers, as CUDA's overloads do.
#define GPULAB_SHUFFLE(name, kind, Lane, limit)                                                    \
    template <class T>                                                                             \
    __device__ auto name(unsigned mask, T value, Lane lane, int width = warpSize) {                \
        const int groups = gpulab::emulator::groups_of(width);                                     \
        return gpulab::emulator::move_words(+value, [=](unsigned word) {                           \
            return __nvvm_shfl_sync_##kind##_i32(mask, word, lane, groups | (limit));              \
        });                                                                                        \
    }
GPULAB_SHUFFLE(__shfl_sync, idx, int, 31)
GPULAB_SHUFFLE(__shfl_up_sync, up, unsigned, 0)
GPULAB_SHUFFLE(__shfl_down_sync, down, unsigned, 31)
GPULAB_SHUFFLE(__shfl_xor_sync, bfly, int, 31)
#undef GPULAB_SHUFFLE

__device__ inline unsigned __activemask() {
    return __nvvm_activemask();
}
__device__ inline unsigned __ballot_sync(unsigned mask, int vote) {
    return __nvvm_vote_ballot_sync(mask, vote != 0);
}
__device__ inline int __any_sync(unsigned mask, int vote) {
    return __nvvm_vote_any_sync(mask, vote != 0);
}
__device__ inline int __all_sync(unsigned mask, int vote) {
    return __nvvm_vote_all_sync(mask, vote != 0);
}
__device__ inline int __uni_sync(unsigned mask, int vote) {
    return __nvvm_vote_uni_sync(mask, vote != 0);
}

template <class T>
__device__ unsigned __match_any_sync(unsigned mask, T value) {
    return __nvvm_match_any_sync_i64(mask, gpulab::emulator::to_bits(value));
}

template <class T>
__device__ unsigned __match_all_sync(unsigned mask, T value, int* same) {
    return __nvvm_match_all_sync_i64p(mask, gpulab::emulator::to_bits(value), same);
}

#define GPULAB_REDUCTION(name, T, type)                                                            \
    __device__ inline T __reduce_##name##_sync(unsigned mask, T value) {                           \
        asm volatile("redux.sync." #name "." type " %0, %0, %1;" : "+r"(value) : "r"(mask));       \
        return value;                                                                              \
    }
GPULAB_REDUCTION(add, int, "s32")
GPULAB_REDUCTION(min, int, "s32")
GPULAB_REDUCTION(max, int, "s32")
GPULAB_REDUCTION(add, unsigned, "u32")
GPULAB_REDUCTION(min, unsigned, "u32")
GPULAB_REDUCTION(max, unsigned, "u32")
GPULAB_REDUCTION(and, unsigned, "b32")
GPULAB_REDUCTION(or, unsigned, "b32")
GPULAB_REDUCTION(xor, unsigned, "b32")
#undef GPULAB_REDUCTION
