// Floating-point intrinsics: bit casts, conversions, directed rounding and the fast functions.
#pragma once

#include "special_functions.h"

#include <fenv.h>
#include <limits>
#include <math.h>

inline int __float_as_int(float x) {
    return __builtin_bit_cast(int, x);
}
inline unsigned __float_as_uint(float x) {
    return __builtin_bit_cast(unsigned, x);
}
inline float __int_as_float(int x) {
    return __builtin_bit_cast(float, x);
}
inline float __uint_as_float(unsigned x) {
    return __builtin_bit_cast(float, x);
}
inline long long __double_as_longlong(double x) {
    return __builtin_bit_cast(long long, x);
}
inline double __longlong_as_double(long long x) {
    return __builtin_bit_cast(double, x);
}
inline int __double2hiint(double x) {
    return static_cast<int>(__double_as_longlong(x) >> 32);
}
inline int __double2loint(double x) {
    return static_cast<int>(__double_as_longlong(x));
}
inline double __hiloint2double(int high, int low) {
    return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}

namespace gpulab::emulator {

// A GPU clamps what does not fit. NaN gives 0 from float to 32 bits, and otherwise the top bit.
template <class Integer, class Real>
Integer saturate(Real whole) {
    using Limits = std::numeric_limits<Integer>;
    if (__builtin_isnan(whole)) {
        const bool narrow = sizeof(Real) == 4 && sizeof(Integer) == 4;
        return narrow ? 0 : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
    }
    if (whole >= static_cast<Real>(Limits::max())) {
        return Limits::max();
    }
    return whole <= static_cast<Real>(Limits::min()) ? Limits::min() : static_cast<Integer>(whole);
}

// Makes the compiler compute `value` by here and forget what it is. That keeps an operation between
// two changes of rounding mode, and out of a fused multiply-add.
template <class T>
void pin(T& value) {
    __asm__ volatile("" : "+m"(value) : : "memory");
}

template <class... T>
void start_rounding(int mode, T&... operands) {
    if (mode != FE_TONEAREST) {
        fesetround(mode);
        (pin(operands), ...);
    }
}

template <class T>
T end_rounding(int mode, T answer) {
    pin(answer);
    if (mode != FE_TONEAREST) {
        fesetround(FE_TONEAREST);
    }
    return answer;
}

} // namespace gpulab::emulator

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators
#define GPULAB_ROUNDED(name, mode, T, expression, parameters, ...)                                 \
    inline T name parameters {                                                                     \
        gpulab::emulator::start_rounding(mode, __VA_ARGS__);                                       \
        return gpulab::emulator::end_rounding<T>(mode, expression);                                \
    }
#define GPULAB_TO_INTEGER(name, Real, Integer, whole)                                              \
    inline Integer name(Real x) {                                                                  \
        return gpulab::emulator::saturate<Integer>(whole(x));                                      \
    }
#define GPULAB_CONVERSIONS(real, Real, integer, Integer, r, mode, whole)                           \
    GPULAB_TO_INTEGER(__##real##2##integer##_##r, Real, Integer, whole)                            \
    GPULAB_ROUNDED(__##integer##2##real##_##r, mode, Real, static_cast<Real>(x), (Integer x), x)
#define GPULAB_ARITHMETIC(prefix, T, r, mode, whole)                                               \
    GPULAB_ROUNDED(__##prefix##add_##r, mode, T, x + y, (T x, T y), x, y)                          \
    GPULAB_ROUNDED(__##prefix##sub_##r, mode, T, x - y, (T x, T y), x, y)                          \
    GPULAB_ROUNDED(__##prefix##mul_##r, mode, T, (x * y), (T x, T y), x, y)                        \
    GPULAB_ROUNDED(__##prefix##div_##r, mode, T, x / y, (T x, T y), x, y)                          \
    GPULAB_ROUNDED(__##prefix##rcp_##r, mode, T, 1 / x, (T x), x)                                  \
    GPULAB_ROUNDED(__##prefix##sqrt_##r, mode, T, sqrt(x), (T x), x)                               \
    GPULAB_CONVERSIONS(T, T, int, int, r, mode, whole)                                             \
    GPULAB_CONVERSIONS(T, T, uint, unsigned, r, mode, whole)                                       \
    GPULAB_CONVERSIONS(T, T, ll, long long, r, mode, whole)                                        \
    GPULAB_CONVERSIONS(T, T, ull, unsigned long long, r, mode, whole)
#define GPULAB_ROUNDING_MODE(r, mode, whole)                                                       \
    GPULAB_ARITHMETIC(f, float, r, mode, whole)                                                    \
    GPULAB_ARITHMETIC(d, double, r, mode, whole)                                                   \
    GPULAB_ROUNDED(__fmaf_##r, mode, float, fmaf(x, y, z), (float x, float y, float z), x, y, z)   \
    GPULAB_ROUNDED(__fmaf_ieee_##r, mode, float, fmaf(x, y, z), (float x, float y, float z), x, y, \
                   z)                                                                              \
    GPULAB_ROUNDED(__fma_##r, mode, double, fma(x, y, z), (double x, double y, double z), x, y, z) \
    GPULAB_ROUNDED(__double2float_##r, mode, float, static_cast<float>(x), (double x), x)
// NOLINTEND(bugprone-macro-parentheses)

GPULAB_ROUNDING_MODE(rn, FE_TONEAREST, rint)
GPULAB_ROUNDING_MODE(rz, FE_TOWARDZERO, trunc)
GPULAB_ROUNDING_MODE(ru, FE_UPWARD, ceil)
GPULAB_ROUNDING_MODE(rd, FE_DOWNWARD, floor)

#undef GPULAB_ROUNDING_MODE
#undef GPULAB_ARITHMETIC
#undef GPULAB_CONVERSIONS
#undef GPULAB_TO_INTEGER
#undef GPULAB_ROUNDED

inline float __saturatef(float x) {
    return fminf(fmaxf(x, 0), 1);
}
inline float __fdividef(float x, float y) {
    return x / y;
}
inline float fdividef(float x, float y) {
    return x / y;
}
inline double fdivide(double x, double y) {
    return x / y;
}
inline float __frsqrt_rn(float x) {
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
