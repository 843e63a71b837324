// What the floating-point instructions share: modifiers, NaNs, and rounding to any format.
#pragma once

#include "lanes.h"

#include <cfenv>
#include <cmath>

namespace gpulab::emulator {

enum class Rounding : u8 { nearest, to_zero, down, up, nearest_away };

// The modifiers, as an op's mode.
struct FloatMode {
    Rounding rounding : 3 = Rounding::nearest;
    bool flushes : 1 = false;   // .ftz
    bool saturates : 1 = false; // .sat
    bool is_relu : 1 = false;
    bool stays_finite : 1 = false;
    bool rounds_to_integer : 1 = false;
    u8 own = 0; // these three are the instruction's
    u8 to = 0;
    u8 from = 0;

    FloatMode() = default;
    FloatMode(Mode mode) { *this = std::bit_cast<FloatMode>(mode.bits); }
    u32 bits() const { return std::bit_cast<u32>(*this); }
    bool is_plain() const {
        return rounding == Rounding::nearest && !flushes && !saturates && !is_relu && !stays_finite;
    }
};

FloatMode read_float_mode(Decoder& d);

// A sign, an exponent and a fraction.
struct FloatFormat {
    int exponent_bits;
    int fraction_bits;

    u32 sign() const { return 1U << (exponent_bits + fraction_bits); }
    u32 nan() const { return sign() - 1; }
    // e4m3 has no infinity, and uses those codes for numbers.
    u32 largest() const {
        return exponent_bits == 4 ? nan() - 1 : (nan() >> fraction_bits << fraction_bits) - 1;
    }

    double decode(u32 bits, bool flushes = false) const;
    // The last bit of an inexact value must be set, so that rounding it again does no harm.
    u32 encode(double value, FloatMode mode) const;
};

enum FormatName : u8 {
    half_format,
    bfloat_format,
    single_format,
    tf32_format,
    e4m3_format,
    e5m2_format,
    double_format
};
constexpr FloatFormat formats[] = {{5, 10}, {8, 7}, {8, 23}, {8, 10}, {4, 3}, {5, 2}};
FormatName format_of(Type type);

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, u32, u64>;

// A GPU has one NaN for floats. For doubles it passes on that of an operand: the second's first.
template <class... Operands>
float with_gpu_nan(float result, Operands... /*operands*/) {
    return result == result ? result : std::bit_cast<float>(0x7fffffff);
}
inline double with_gpu_nan(double result, double a, double b = 0, double c = 0) {
    const double nan = b != b   ? b
                       : c != c ? c
                       : a != a ? a
                                : -std::numeric_limits<double>::infinity();
    return result == result ? result : std::bit_cast<double>(std::bit_cast<u64>(nan) | 1ULL << 51);
}

template <class T>
T flushed(T value, FloatMode mode) {
    return sizeof(T) == 4 && mode.flushes && std::fpclassify(value) == FP_SUBNORMAL
               ? std::copysign(T{0}, value)
               : value;
}

template <class T>
T saturated(T value, FloatMode mode) {
    if (mode.saturates) {
        return value > 0 ? std::min(value, T{1}) : 0;
    }
    return mode.is_relu && value <= 0 ? 0 : value;
}

// The volatile copies keep the compiler from moving the operation out of the host's rounding mode.
template <class Function, class... Operands>
auto rounded(Rounding rounding, Function function, Operands... operands) {
    if (rounding == Rounding::nearest) {
        return function(operands...);
    }
    constexpr int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD,
                                  FE_TONEAREST};
    const auto pinned = []<class T>(T value) -> T {
        const volatile T copy = value;
        return copy;
    };
    std::fesetround(host_modes[static_cast<int>(rounding)]);
    const auto result = pinned(function(pinned(operands)...));
    std::fesetround(FE_TONEAREST);
    return result;
}

template <class T>
T whole(T value, Rounding rounding) {
    return rounding == Rounding::nearest   ? std::nearbyint(value)
           : rounding == Rounding::to_zero ? std::trunc(value)
           : rounding == Rounding::down    ? std::floor(value)
                                           : std::ceil(value);
}

// The mode of min and max.
enum : u8 { takes_larger = 1, keeps_nan = 2, takes_sizes = 4 };
u8 read_extreme_mode(Decoder& d);

// A NaN loses, and -0 is below +0.
template <class T>
T extreme(T a, T b, bool is_max) {
    const bool is_b_below = b < a || (b == a && std::signbit(b));
    return std::isnan(a) || (!std::isnan(b) && is_b_below != is_max) ? b : a;
}

template <class T>
T any_extreme(T a, T b, u8 kind) {
    const bool is_max = (kind & takes_larger) != 0;
    if ((kind & keeps_nan) != 0 && std::isunordered(a, b)) {
        return NAN;
    }
    if ((kind & takes_sizes) != 0) {
        return std::copysign(extreme(std::abs(a), std::abs(b), is_max),
                             std::signbit(a) != std::signbit(b) ? T{-1} : T{1});
    }
    return extreme(a, b, is_max);
}

// The usual conversions, in forms that can be vectorised.
inline float half_to_float(u32 bits) {
    const u32 magnitude = bits & 0x7fff;
    const u32 subnormal =
        std::bit_cast<u32>(static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-24F);
    const u32 size = magnitude < 0x400
                         ? subnormal
                         : (magnitude << 13) + (magnitude == 0x7c00 ? 224U << 23 : 112U << 23);
    return std::bit_cast<float>(magnitude > 0x7c00 ? 0x7fffffff : size | (bits & 0x8000) << 16);
}

// Adding 0.5 rounds a number that is subnormal as a half to the right multiple.
inline u32 float_to_half(float value) {
    const u32 bits = std::bit_cast<u32>(value), magnitude = bits & 0x7fffffff;
    const u32 subnormal =
        std::bit_cast<u32>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<u32>(0.5F);
    const u32 normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const u32 size = magnitude < 113U << 23 ? subnormal : std::min(normal, 0x7c00U);
    return magnitude > 0x7f800000 ? 0x7fff : size | (bits >> 16 & 0x8000);
}

inline u32 float_to_bfloat(float value) {
    const u32 bits = std::bit_cast<u32>(value);
    return value == value ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : 0x7fff;
}

// The sum, with its last bit set if it is inexact.
double sticky_sum(double a, double b);

} // namespace gpulab::emulator
