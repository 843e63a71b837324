// Floating-point intrinsics: bit casts, conversions, directed rounding and the fast functions.
#pragma once

#include "keywords.h"

#include <math.h>

__device__ inline int __float_as_int(float x) {
    return __builtin_bit_cast(int, x);
}
__device__ inline unsigned __float_as_uint(float x) {
    return __builtin_bit_cast(unsigned, x);
}
__device__ inline float __int_as_float(int x) {
    return __builtin_bit_cast(float, x);
}
__device__ inline float __uint_as_float(unsigned x) {
    return __builtin_bit_cast(float, x);
}
__device__ inline long long __double_as_longlong(double x) {
    return __builtin_bit_cast(long long, x);
}
__device__ inline double __longlong_as_double(long long x) {
    return __builtin_bit_cast(double, x);
}
__device__ inline int __double2hiint(double x) {
    return static_cast<int>(__double_as_longlong(x) >> 32);
}
__device__ inline int __double2loint(double x) {
    return static_cast<int>(__double_as_longlong(x));
}
__device__ inline double __hiloint2double(int high, int low) {
    return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}

// Each is one instruction. `out` and `in` are the letters for the registers of the two types.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define GPULAB_INSTRUCTION(Result, name, parameters, text, out, ...)                               \
    __device__ inline Result name parameters {                                                     \
        Result result;                                                                             \
        asm(text : "=" out(result) : __VA_ARGS__);                                                 \
        return result;                                                                             \
    }
#define GPULAB_UNARY(name, To, out, From, in, instruction)                                         \
    GPULAB_INSTRUCTION(To, name, (From x), instruction " %0, %1;", out, in(x))
#define GPULAB_BINARY(name, T, in, instruction)                                                    \
    GPULAB_INSTRUCTION(T, name, (T x, T y), instruction " %0, %1, %2;", in, in(x), in(y))
#define GPULAB_FUSED(name, T, in, instruction)                                                     \
    GPULAB_INSTRUCTION(T, name, (T x, T y, T z), instruction " %0, %1, %2, %3;", in, in(x), in(y), \
                       in(z))
#define GPULAB_CONVERSIONS(T, in, type, r, mode, integer, Integer, kind, integer_type)             \
    GPULAB_UNARY(__##T##2##integer##_##r, Integer, kind, T, in,                                    \
                 "cvt." mode "i." integer_type "." type)                                           \
    GPULAB_UNARY(__##integer##2##T##_##r, T, in, Integer, kind,                                    \
                 "cvt." mode "." type "." integer_type)
#define GPULAB_ARITHMETIC(prefix, T, in, type, r, mode)                                            \
    GPULAB_BINARY(__##prefix##add_##r, T, in, "add." mode "." type)                                \
    GPULAB_BINARY(__##prefix##sub_##r, T, in, "sub." mode "." type)                                \
    GPULAB_BINARY(__##prefix##mul_##r, T, in, "mul." mode "." type)                                \
    GPULAB_BINARY(__##prefix##div_##r, T, in, "div." mode "." type)                                \
    GPULAB_UNARY(__##prefix##rcp_##r, T, in, T, in, "rcp." mode "." type)                          \
    GPULAB_UNARY(__##prefix##sqrt_##r, T, in, T, in, "sqrt." mode "." type)                        \
    GPULAB_CONVERSIONS(T, in, type, r, mode, int, int, "r", "s32")                                 \
    GPULAB_CONVERSIONS(T, in, type, r, mode, uint, unsigned, "r", "u32")                           \
    GPULAB_CONVERSIONS(T, in, type, r, mode, ll, long long, "l", "s64")                            \
    GPULAB_CONVERSIONS(T, in, type, r, mode, ull, unsigned long long, "l", "u64")
#define GPULAB_ROUNDING_MODE(r, mode)                                                              \
    GPULAB_ARITHMETIC(f, float, "f", "f32", r, mode)                                               \
    GPULAB_ARITHMETIC(d, double, "d", "f64", r, mode)                                              \
    GPULAB_FUSED(__fmaf_##r, float, "f", "fma." mode ".f32")                                       \
    GPULAB_FUSED(__fmaf_ieee_##r, float, "f", "fma." mode ".f32")                                  \
    GPULAB_FUSED(__fma_##r, double, "d", "fma." mode ".f64")                                       \
    GPULAB_UNARY(__double2float_##r, float, "f", double, "d", "cvt." mode ".f32.f64")
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_ROUNDING_MODE(rn, "rn")
GPULAB_ROUNDING_MODE(rz, "rz")
GPULAB_ROUNDING_MODE(ru, "rp")
GPULAB_ROUNDING_MODE(rd, "rm")
GPULAB_UNARY(__saturatef, float, "f", float, "f", "cvt.sat.f32.f32")
GPULAB_BINARY(__fdividef, float, "f", "div.approx.f32")

#undef GPULAB_ROUNDING_MODE
#undef GPULAB_ARITHMETIC
#undef GPULAB_CONVERSIONS
#undef GPULAB_FUSED
#undef GPULAB_BINARY
#undef GPULAB_UNARY
#undef GPULAB_INSTRUCTION

__device__ inline float fdividef(float x, float y) {
    return x / y;
}
__device__ inline double fdivide(double x, double y) {
    return x / y;
}
__device__ inline float __frsqrt_rn(float x) {
    return static_cast<float>(1 / sqrt(double{x}));
}

// The C library declares these names for its own use, and does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
