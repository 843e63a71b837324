#include "rounding.h"

namespace gpulab::emulator {

FloatMode read_float_mode(Decoder& d) {
    FloatMode mode;
    const int to_integer = d.choice({"rni", "rzi", "rmi", "rpi"}, -1);
    mode.rounds_to_integer = to_integer >= 0;
    mode.rounding =
        static_cast<Rounding>(d.choice({"rn", "rz", "rm", "rp", "rna"}, std::max(to_integer, 0)));
    mode.flushes = d.has("ftz");
    mode.saturates = d.has("sat");
    mode.is_relu = d.has("relu");
    mode.stays_finite = d.has("satfinite");
    return mode;
}

u8 read_extreme_mode(Decoder& d) {
    return (d.name() == "max" ? takes_larger : 0) | (d.has("NaN") ? keeps_nan : 0) |
           (d.has("xorsign") && d.has("abs") ? takes_sizes : 0);
}

FormatName format_of(Type type) {
    using enum Type::Kind;
    switch (type.kind) {
    case bfloat:
        return bfloat_format;
    case tf32:
        return tf32_format;
    case e4m3:
        return e4m3_format;
    case e5m2:
        return e5m2_format;
    default:
        require(type.kind == real && type.bits >= 16 && type.bits <= 64);
        return type.bits == 16 ? half_format : type.bits == 32 ? single_format : double_format;
    }
}

double FloatFormat::decode(u32 bits, bool flushes) const {
    const u32 magnitude = bits & nan();
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const auto power_of_two = [](int exponent) {
        return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
    };
    double size = 0;
    if (magnitude > largest()) {
        size = std::bit_cast<double>(0x7ffULL << 52 | u64{magnitude} << (52 - fraction_bits));
    } else if (magnitude >> fraction_bits != 0) {
        size = std::bit_cast<double>((u64{magnitude} << (52 - fraction_bits)) +
                                     (static_cast<u64>(1023 - bias) << 52));
    } else if (!flushes) {
        size = magnitude * power_of_two(1 - bias - fraction_bits);
    }
    return (bits & sign()) != 0 ? -size : size;
}

u32 FloatFormat::encode(double value, FloatMode mode) const {
    value = saturated(value, mode);
    if (std::isnan(value)) {
        return nan();
    }
    const u32 negative = std::signbit(value) ? sign() : 0;
    const auto bits = std::bit_cast<u64>(std::abs(value));
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const int exponent = static_cast<int>(bits >> 52) - 1023;
    // A subnormal result loses further bits. Past 63, only whether any were set matters.
    const int below_normal = std::max((mode.flushes ? 0 : 1) - bias - exponent, 0);
    const int dropped = std::min(52 - fraction_bits + below_normal, 63);
    const u64 digits = (bits << 12 >> 12) | u64{exponent != -1023} << 52;
    const u64 kept = digits >> dropped;
    const u64 rest = digits - (kept << dropped);
    const bool is_to_nearest =
        mode.rounding == Rounding::nearest || mode.rounding == Rounding::nearest_away;
    const bool is_away = mode.rounding == (negative != 0 ? Rounding::down : Rounding::up);
    const u64 tie_breaker = mode.rounding == Rounding::nearest ? kept & 1 : 1;
    const bool is_up =
        is_to_nearest ? rest + tie_breaker > u64{1} << (dropped - 1) : is_away && rest != 0;
    // The leading digit, and a carry out of the fraction, add to the exponent.
    const s64 magnitude = (s64{exponent + below_normal + bias - 1} << fraction_bits) +
                          static_cast<s64>(kept) + (is_up ? 1 : 0);
    if (magnitude > s64{largest()}) {
        const bool overflows =
            !mode.stays_finite && (is_to_nearest || is_away || std::isinf(value));
        return negative | (largest() + (overflows ? 1 : 0));
    }
    return negative |
           (mode.flushes && magnitude >> fraction_bits <= 0 ? 0 : static_cast<u32>(magnitude));
}

double sticky_sum(double a, double b) {
    const double sum = a + b;
    const double error = std::abs(a) > std::abs(b) ? a - sum + b : b - sum + a;
    const bool is_odd = (std::bit_cast<u64>(sum) & 1) != 0;
    return std::abs(error) > 0 && !is_odd ? std::nextafter(sum, error * INFINITY) : sum;
}

} // namespace gpulab::emulator
