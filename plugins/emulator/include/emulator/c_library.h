// The parts of C's library that kernels have.
#pragma once

#include "keywords.h"

#include <stddef.h>

// These come before the host's own, so that the names in std stand for both.
extern "C" {
__device__ int printf(const char* format, ...);
__device__ void* malloc(size_t bytes) noexcept;
__device__ void free(void* memory) noexcept;
[[noreturn]] __device__ void __assert_fail(const char* condition, const char* file, unsigned line,
                                           const char* function) noexcept;
}

static __device__ inline void* memcpy(void* to, const void* from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
static __device__ inline void* memset(void* to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}

static __device__ inline int abs(int x) {
    return x < 0 ? static_cast<int>(0U - x) : x;
}
static __device__ inline long long llabs(long long x) {
    return x < 0 ? static_cast<long long>(0ULL - x) : x;
}
static __device__ inline long labs(long x) {
    return llabs(x);
}
static __device__ inline long abs(long x) {
    return llabs(x);
}
static __device__ inline long long abs(long long x) {
    return llabs(x);
}

static __device__ inline long long clock64() {
    long long now = 0;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now));
    return now;
}
static __device__ inline long clock() {
    return clock64();
}

// nvcc's own header brings these in, and programs rely on it.
#include <assert.h>
#include <bits/stl_algobase.h> // or <cmath> would bring it in below, for both sides
#include <limits.h>
#include <limits>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>
#include <utility>

// Programs that were written for C++17 define a lerp of their own, and <math.h> would put that of
// C++20 in its way.
GPULAB_BOTH_SIDES_BEGIN
#include <cmath>
namespace std {
struct gpulab_no_lerp; // NOLINT(bugprone-std-namespace-modification)
}
#define lerp gpulab_no_lerp
#include <math.h>
#undef lerp
GPULAB_BOTH_SIDES_END
