// Atomic functions, for the types that a GPU has them for, and loads and stores with cache hints.
#pragma once

#include "keywords.h"
#include "vectors.h"

#include <type_traits>

// `kind` is the letter for the type's registers.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define GPULAB_ATOMIC_IN_SCOPE(name, scope, T, kind, operation)                                    \
    __device__ inline T name(T* address, T value) {                                                \
        asm volatile("atom" scope "." operation " %0, [%1], %2;"                                   \
                     : "=" kind(value)                                                             \
                     : "l"(address), kind(value)                                                   \
                     : "memory");                                                                  \
        return value;                                                                              \
    }
#define GPULAB_SWAP_IN_SCOPE(name, scope, T, kind, type)                                           \
    __device__ inline T name(T* address, T expected, T value) {                                    \
        asm volatile("atom" scope ".cas." type " %0, [%1], %2, %3;"                                \
                     : "=" kind(value)                                                             \
                     : "l"(address), kind(expected), kind(value)                                   \
                     : "memory");                                                                  \
        return value;                                                                              \
    }
// Each float is added to atomically, and the vector as a whole is not.
#define GPULAB_DERIVED_ATOMICS(scope)                                                              \
    __device__ inline int atomicSub##scope(int* address, int value) {                              \
        return atomicAdd##scope(address, static_cast<int>(0U - value));                            \
    }                                                                                              \
    __device__ inline unsigned atomicSub##scope(unsigned* address, unsigned value) {               \
        return atomicAdd##scope(address, 0U - value);                                              \
    }                                                                                              \
    __device__ inline float2 atomicAdd##scope(float2* to, float2 value) {                          \
        return {atomicAdd##scope(&to->x, value.x), atomicAdd##scope(&to->y, value.y)};             \
    }                                                                                              \
    __device__ inline float4 atomicAdd##scope(float4* to, float4 value) {                          \
        return {atomicAdd##scope(&to->x, value.x), atomicAdd##scope(&to->y, value.y),              \
                atomicAdd##scope(&to->z, value.z), atomicAdd##scope(&to->w, value.w)};             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define GPULAB_IN_EACH_SCOPE(define, name, ...)                                                    \
    define(name, "", __VA_ARGS__) define(name##_block, ".cta", __VA_ARGS__)                        \
        define(name##_system, ".sys", __VA_ARGS__)
#define GPULAB_ATOMIC(...) GPULAB_IN_EACH_SCOPE(GPULAB_ATOMIC_IN_SCOPE, __VA_ARGS__)
#define GPULAB_SWAP(...) GPULAB_IN_EACH_SCOPE(GPULAB_SWAP_IN_SCOPE, atomicCAS, __VA_ARGS__)
#define GPULAB_ORDERED_ATOMICS(T, kind, sign, bits)                                                \
    GPULAB_ATOMIC(atomicMin, T, kind, "min." sign bits)                                            \
    GPULAB_ATOMIC(atomicMax, T, kind, "max." sign bits)                                            \
    GPULAB_ATOMIC(atomicAnd, T, kind, "and.b" bits)                                                \
    GPULAB_ATOMIC(atomicOr, T, kind, "or.b" bits)                                                  \
    GPULAB_ATOMIC(atomicXor, T, kind, "xor.b" bits)

GPULAB_ATOMIC(atomicAdd, int, "r", "add.u32")
GPULAB_ATOMIC(atomicAdd, unsigned, "r", "add.u32")
GPULAB_ATOMIC(atomicAdd, unsigned long long, "l", "add.u64")
GPULAB_ATOMIC(atomicAdd, float, "f", "add.f32")
GPULAB_ATOMIC(atomicAdd, double, "d", "add.f64")
GPULAB_ATOMIC(atomicExch, int, "r", "exch.b32")
GPULAB_ATOMIC(atomicExch, unsigned, "r", "exch.b32")
GPULAB_ATOMIC(atomicExch, unsigned long long, "l", "exch.b64")
GPULAB_ATOMIC(atomicExch, float, "f", "exch.b32")
GPULAB_ATOMIC(atomicInc, unsigned, "r", "inc.u32")
GPULAB_ATOMIC(atomicDec, unsigned, "r", "dec.u32")
GPULAB_SWAP(unsigned short, "h", "b16")
GPULAB_SWAP(int, "r", "b32")
GPULAB_SWAP(unsigned, "r", "b32")
GPULAB_SWAP(unsigned long long, "l", "b64")
GPULAB_ORDERED_ATOMICS(int, "r", "s", "32")
GPULAB_ORDERED_ATOMICS(unsigned, "r", "u", "32")
GPULAB_ORDERED_ATOMICS(long long, "l", "s", "64")
GPULAB_ORDERED_ATOMICS(unsigned long long, "l", "u", "64")
GPULAB_DERIVED_ATOMICS()
GPULAB_DERIVED_ATOMICS(_block)
GPULAB_DERIVED_ATOMICS(_system)

#undef GPULAB_ORDERED_ATOMICS
#undef GPULAB_SWAP
#undef GPULAB_ATOMIC
#undef GPULAB_IN_EACH_SCOPE
#undef GPULAB_DERIVED_ATOMICS
#undef GPULAB_SWAP_IN_SCOPE
#undef GPULAB_ATOMIC_IN_SCOPE

// There are no caches to steer. A load that passes one may be part of a wait, which the sleep says.
#define GPULAB_HINTED_LOAD(name, first)                                                            \
    template <class T>                                                                             \
    __device__ T name(const T* address) {                                                          \
        first;                                                                                     \
        return *address;                                                                           \
    }
#define GPULAB_HINTED_STORE(name)                                                                  \
    template <class T>                                                                             \
    __device__ void name(T* address, std::type_identity_t<T> value) {                              \
        *address = value;                                                                          \
    }
GPULAB_HINTED_LOAD(__ldg, )
GPULAB_HINTED_LOAD(__ldca, )
GPULAB_HINTED_LOAD(__ldcs, )
GPULAB_HINTED_LOAD(__ldlu, )
GPULAB_HINTED_LOAD(__ldcg, asm volatile("nanosleep.u32 0;" : : : "memory"))
GPULAB_HINTED_LOAD(__ldcv, asm volatile("nanosleep.u32 0;" : : : "memory"))
GPULAB_HINTED_STORE(__stwb)
GPULAB_HINTED_STORE(__stcg)
GPULAB_HINTED_STORE(__stcs)
GPULAB_HINTED_STORE(__stwt)
#undef GPULAB_HINTED_STORE
#undef GPULAB_HINTED_LOAD
