// Converts between a double and the bits of a 16-bit float, which not every compiler has a type
// for.
#pragma once

#include "keywords.h"

#include <limits>
#include <math.h>
#include <stdint.h>
#include <type_traits>

GPULAB_BOTH_SIDES_BEGIN

namespace gpulab::emulator {

enum class Rounding { rn, rz, ru, rd }; // CUDA's suffixes: to nearest, to zero, up, down

// A sign, an exponent, and `fraction_bits` more: 10 for half, and 7 for bfloat16.
template <int fraction_bits>
struct NarrowFormat {
    static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
    static constexpr unsigned sign = 0x8000;
    static constexpr unsigned infinity = 0x7fff >> fraction_bits << fraction_bits;
    static constexpr unsigned nan = 0x7fff;

    static constexpr float decode(unsigned bits) {
        if (fraction_bits == 7) {
            return __builtin_bit_cast(float, bits << 16);
        }
#ifdef __CUDA_ARCH__
        if (!__builtin_is_constant_evaluated()) {
            float value = 0;
            asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
            return value;
        }
#endif
        const unsigned magnitude = bits & ~sign;
        if (magnitude > infinity) {
            return __builtin_bit_cast(float, 0x7fffffff);
        }
        const float size =
            magnitude == infinity ? __builtin_inff()
            : magnitude < 0x400
                ? static_cast<float>(magnitude) / (1 << 24)
                : __builtin_bit_cast(float, (magnitude << 13) + ((127 - bias) << 23));
        return bits & sign ? -size : size;
    }

    static constexpr unsigned short encode(float value, Rounding mode = Rounding::rn) {
#ifdef __CUDA_ARCH__
        if (unsigned short bits = 0; !__builtin_is_constant_evaluated() && mode == Rounding::rn) {
            if constexpr (fraction_bits == 10) {
                asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
            } else {
                asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
            }
            return bits;
        }
#endif
        return encode(double{value}, mode);
    }

    static constexpr unsigned short encode(double value, Rounding mode = Rounding::rn) {
#ifdef __CUDA_ARCH__
        if (unsigned short bits = 0; !__builtin_is_constant_evaluated() && mode == Rounding::rn) {
            if constexpr (fraction_bits == 10) {
                asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
            } else {
                asm("cvt.rn.bf16.f64 %0, %1;" : "=h"(bits) : "d"(value));
            }
            return value == value ? bits : nan;
        }
#endif
        const auto bits = __builtin_bit_cast(uint64_t, value);
        const unsigned negative = bits >> 48 & sign;
        const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023;
        const uint64_t fraction = bits << 12 >> 12;
        if (exponent == 1024) {
            return fraction != 0 ? nan : negative | infinity;
        }
        const bool away = mode == (negative ? Rounding::rd : Rounding::ru);
        if (exponent > bias) {
            return negative | (away || mode == Rounding::rn ? infinity : infinity - 1);
        }
        // A subnormal result loses further bits. Past 63, only whether any were set matters.
        const int below_normal = exponent < 1 - bias ? 1 - bias - exponent : 0;
        const int dropped =
            below_normal > 11 + fraction_bits ? 63 : 52 - fraction_bits + below_normal;
        const uint64_t digits = fraction | uint64_t{exponent != -1023} << 52;
        const uint64_t kept = digits >> dropped;
        const uint64_t rest = digits - (kept << dropped);
        const bool up = mode == Rounding::rn ? rest + (kept & 1) > uint64_t{1} << (dropped - 1)
                                             : away && rest != 0;
        // The leading digit, and a carry out of the fraction, add to the exponent.
        return negative | (((exponent + below_normal + bias - 1) << fraction_bits) + kept + up);
    }

    // Only this conversion to a half keeps the sign and the first digits of a NaN.
    static constexpr unsigned short from_double(double value) {
        const auto bits = __builtin_bit_cast(uint64_t, value);
        return fraction_bits == 10 && __builtin_isnan(value)
                   ? (bits >> 48 & sign) | 0x7e00 | (bits >> 42 & 0x3ff)
                   : encode(value);
    }
};

template <class Number>
using Widened = typename std::conditional<std::is_same<Number, float>::value, float, double>::type;

// The next two give a double whose last bit is set if it is inexact. Rounding such a value again,
// to fewer bits, gives what rounding the exact value once would.
template <class Number>
constexpr Widened<Number> widen(Number value) {
    if (std::is_integral<Number>::value && sizeof(Number) == 8) {
        using Whole =
            typename std::conditional<std::is_signed<Number>::value, int64_t, uint64_t>::type;
        const auto whole = static_cast<Whole>(value);
        if (whole >> 53 != 0 && !(std::is_signed<Number>::value && ~whole >> 53 == 0)) {
            return 2048 * static_cast<double>(whole >> 11 | ((whole & 2047) != 0));
        }
    }
    return static_cast<Widened<Number>>(value);
}

inline double narrow_fma(double a, double b, double c) {
    const double product = a * b; // exact
    const double sum = product + c;
    const double error = fabs(product) > fabs(c) ? product - sum + c : c - sum + product;
    const bool is_odd = __builtin_bit_cast(uint64_t, sum) & 1;
    return fabs(error) > 0 && !is_odd ? nextafter(sum, error * INFINITY) : sum;
}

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

template <class Integer>
Integer narrow_to_integer(float whole) {
    return sizeof(Integer) < 8 && __builtin_isnan(whole) ? 0 : saturate<Integer>(whole);
}

} // namespace gpulab::emulator

GPULAB_BOTH_SIDES_END
