// Floats of 8 bits, for storage: e4m3 has 4 bits of exponent and 3 of fraction, and e5m2 5 and 2.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

GPULAB_BOTH_SIDES_BEGIN

// e4m3 has no infinity, so what is too large for it becomes a NaN, unless it is saturated.
inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double value, __nv_saturation_t saturation,
                                                 __nv_fp8_interpretation_t format) {
    const int fraction_bits = format == __NV_E4M3 ? 3 : 2,
              least_exponent = format == __NV_E4M3 ? -6 : -14;
    const unsigned largest = format == __NV_E4M3 ? 0x7e : 0x7b;
    const auto bits = __builtin_bit_cast(uint64_t, value);
    if (__builtin_isnan(value)) {
        return format == __NV_E4M3 || saturation == __NV_SATFINITE
                   ? 0x7f
                   : 0x7e | (bits >> 50 & 3) | (bits >> 56 & 0x80);
    }
    const double size = __builtin_fabs(value) < 1e6 ? __builtin_fabs(value) : 1e6;
    const int own_exponent = static_cast<int>(__builtin_bit_cast(uint64_t, size) >> 52) - 1023;
    const int exponent = own_exponent > least_exponent ? own_exponent : least_exponent;
    const double scale =
        __builtin_bit_cast(double, static_cast<uint64_t>(1023 + fraction_bits - exponent) << 52);
    const unsigned code = ((exponent - least_exponent) << fraction_bits) +
                          static_cast<int>(__builtin_rint(size * scale));
    return (bits >> 56 & 0x80) |
           (code <= largest ? code : largest + (saturation == __NV_NOSAT ? 1 : 0));
}

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float value, __nv_saturation_t saturation,
                                                __nv_fp8_interpretation_t format) {
#ifdef __CUDA_ARCH__
    if (unsigned short pair = 0; saturation == __NV_SATFINITE) {
        if (format == __NV_E4M3) {
            asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
        } else {
            asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
        }
        return static_cast<__nv_fp8_storage_t>(pair);
    }
#endif
    return __builtin_isnan(value) ? 0x7f : __nv_cvt_double_to_fp8(value, saturation, format);
}

// A half with the same bits is e5m2 as it is, and e4m3 divided by 256.
inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                          __nv_fp8_interpretation_t format) {
    const unsigned size = bits & 0x7f;
    if (size > (format == __NV_E4M3 ? 0x7eU : 0x7cU)) {
        return {0x7fff};
    }
    const half same = __half_raw{
        static_cast<unsigned short>((bits & 0x80) << 8 | size << (format == __NV_E4M3 ? 7 : 8))};
    return format == __NV_E4M3 ? half(256 * static_cast<float>(same)) : same;
}
inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                              __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(bits & 0xff, format).x,
            __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}

#define GPULAB_OPTIONS __nv_saturation_t saturation, __nv_fp8_interpretation_t format
inline __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw value, GPULAB_OPTIONS) {
    return __nv_cvt_float_to_fp8(half(value), saturation, format);
}
inline __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw value, GPULAB_OPTIONS) {
    return __nv_cvt_float_to_fp8(nv_bfloat16(value), saturation, format);
}
// NOLINTBEGIN(bugprone-macro-parentheses): One is a type
#define GPULAB_PAIR(name, Pair, One)                                                               \
    inline __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair value, GPULAB_OPTIONS) {          \
        return __nv_cvt_##name##_to_fp8(One{value.x}, saturation, format) |                        \
               __nv_cvt_##name##_to_fp8(One{value.y}, saturation, format) << 8;                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
GPULAB_PAIR(double, double2, double)
GPULAB_PAIR(float, float2, float)
GPULAB_PAIR(halfraw, __half2_raw, __half_raw)
GPULAB_PAIR(bfloat16raw, __nv_bfloat162_raw, __nv_bfloat16_raw)
#undef GPULAB_PAIR
#undef GPULAB_OPTIONS

namespace gpulab::emulator {

template <__nv_fp8_interpretation_t format>
struct Float8 {
    __nv_fp8_storage_t __x;

    Float8() = default;
    explicit Float8(double value) : __x(__nv_cvt_double_to_fp8(value, __NV_SATFINITE, format)) {}
    template <class Number, std::enable_if_t<std::is_convertible_v<Number, float>, int> = 0>
    explicit Float8(Number value)
        : __x(__nv_cvt_float_to_fp8(static_cast<float>(value), __NV_SATFINITE, format)) {}

    explicit operator half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }
    explicit operator nv_bfloat16() const { return nv_bfloat16(operator half()); }
    explicit operator bool() const { return (__x & 0x7f) != 0; }
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    explicit operator Number() const {
        if constexpr (std::is_integral_v<Number>) {
            return narrow_to_integer<Number>(truncf(operator half()));
        } else {
            return static_cast<float>(operator half());
        }
    }
};

template <__nv_fp8_interpretation_t format>
struct Float8Pair {
    __nv_fp8x2_storage_t __x;

    Float8Pair() = default;
    template <class Pair, class = decltype(Pair::y)>
    explicit Float8Pair(Pair pair)
        : __x(Float8<format>(pair.x).__x | Float8<format>(pair.y).__x << 8) {}

    explicit operator half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }
    explicit operator float2() const { return __half22float2(operator half2()); }
};

template <__nv_fp8_interpretation_t format>
struct Float8Quad {
    __nv_fp8x4_storage_t __x;

    Float8Quad() = default;
    template <class Pair, class = decltype(Pair::y)>
    explicit Float8Quad(Pair low, Pair high)
        : __x(Float8Pair<format>(low).__x | unsigned{Float8Pair<format>(high).__x} << 16) {}
    explicit Float8Quad(float4 four) : Float8Quad(float2{four.x, four.y}, float2{four.z, four.w}) {}
    explicit Float8Quad(double4 four)
        : Float8Quad(double2{four.x, four.y}, double2{four.z, four.w}) {}

    explicit operator float4() const {
        const half2 low = __nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, format),
                    high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format);
        return {low.x, low.y, high.x, high.y};
    }
};

} // namespace gpulab::emulator

GPULAB_BOTH_SIDES_END

using __nv_fp8_e4m3 = gpulab::emulator::Float8<__NV_E4M3>;
using __nv_fp8_e5m2 = gpulab::emulator::Float8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = gpulab::emulator::Float8Pair<__NV_E4M3>;
using __nv_fp8x2_e5m2 = gpulab::emulator::Float8Pair<__NV_E5M2>;
using __nv_fp8x4_e4m3 = gpulab::emulator::Float8Quad<__NV_E4M3>;
using __nv_fp8x4_e5m2 = gpulab::emulator::Float8Quad<__NV_E5M2>;
