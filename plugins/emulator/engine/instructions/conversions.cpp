// cvt. The usual conversions have handlers of their own, and the others go through a double.
#include "rounding.h"

#include <limits>

namespace gpulab::emulator {
namespace {

constexpr Type f64{Type::Kind::real, 64};

// Like for_integer, with bytes too.
template <class Make>
Handler for_any_integer(Type type, Make make) {
    return type.bits != 8 ? for_integer(type, make) : type.is_signed() ? make(s8{}) : make(u8{});
}

// A NaN gives 0 in the narrow conversions of narrow floats, and otherwise the top bit.
template <class Integer>
Integer clamped(double value, bool is_from_double) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(value)) {
        return is_from_double || sizeof(Integer) == 8
                   ? static_cast<Integer>(1ULL << (bits_in<Integer> - 1))
                   : 0;
    }
    return value >= static_cast<double>(Limits::max())   ? Limits::max()
           : value <= static_cast<double>(Limits::min()) ? Limits::min()
                                                         : static_cast<Integer>(value);
}

// Exact, or with the last bit set.
template <class Integer>
double sticky_double(Integer value) {
    if constexpr (sizeof(Integer) == 8) {
        return sticky_sum(static_cast<double>(value >> 32) * 0x1p32, static_cast<u32>(value));
    }
    return static_cast<double>(value);
}

// From 64 bits.
Handler saturation(Type to, Type from) {
    return for_any_integer(to, [&]<class To>(To) {
        const auto clamp = [](auto value) {
            using Limits = std::numeric_limits<To>;
            return std::cmp_less(value, Limits::min())      ? Limits::min()
                   : std::cmp_greater(value, Limits::max()) ? Limits::max()
                                                            : static_cast<To>(value);
        };
        return from.is_signed() ? slow([](s64 a) { return decltype(clamp)()(a); })
                                : slow([](u64 a) { return decltype(clamp)()(a); });
    });
}

// Null if it is not one of the usual.
Handler usual_conversion(Type to, Type from, FloatMode mode) {
    constexpr Type s32_type{Type::Kind::signed_integer, 32};
    if (to == s32_type && from.is_float(32) && mode.rounding == Rounding::to_zero) {
        return fast([](float a) {
            const s32 inside = static_cast<s32>(std::abs(a) < 0x1p31F ? a : 0);
            return a >= 0x1p31F ? INT32_MAX : a <= -0x1p31F ? INT32_MIN : inside;
        });
    }
    if (!mode.is_plain() || mode.rounds_to_integer || to.parts != 1 || from.parts != 1 ||
        to.is_integer()) {
        return nullptr;
    }
    if (from.is_integer() && from.bits >= 32 && (to.is_float(32) || to.is_float(64))) {
        return for_float(to, [&]<class To>(To) {
            return from == s32_type ? fast([](s32 a) { return static_cast<To>(a); })
                                    : for_integer(from, []<class From>(From) {
                                          return slow([](From a) { return static_cast<To>(a); });
                                      });
        });
    }
    if (to.is_float(32)) {
        return from == to          ? fast([](u32 a) { return a; })
               : from.is_float(64) ? fast([](double a) { return static_cast<float>(a); })
               : from.is_float(16) ? fast([](u32 a) { return half_to_float(a); })
               : from.kind == Type::Kind::bfloat ? fast([](u32 a) { return a << 16; })
                                                 : nullptr;
    }
    return !from.is_float(32)              ? nullptr
           : to.is_float(64)               ? fast([](float a) { return double{a}; })
           : to.is_float(16)               ? fast([](float a) { return float_to_half(a); })
           : to.kind == Type::Kind::bfloat ? fast([](float a) { return float_to_bfloat(a); })
                                           : nullptr;
}

// .ftz is only about floats of 32 bits.
Slot emit_to_double(Decoder& d, Slot source, Type from, FloatMode mode, unsigned part) {
    const Slot result = d.temporary();
    if (from.is_integer()) {
        d.emit(for_any_integer(
                   from, []<class T>(T) { return slow([](T a) { return sticky_double(a); }); }),
               {result, source});
        return result;
    }
    if (from == f64) {
        return source;
    }
    mode.from = format_of(from);
    mode.own = part * from.bits;
    const auto decode = [](u32 a, Mode bits) {
        const FloatMode how = bits;
        const bool flushes = how.flushes && how.from == single_format;
        return formats[how.from].decode(
            flushes ? std::bit_cast<u32>(with_gpu_nan(std::bit_cast<float>(a))) : a >> how.own,
            flushes);
    };
    d.emit(slow(decode), {result, source}, mode.bits());
    return result;
}

u32 encoded(double value, FloatMode mode) {
    mode.flushes = mode.flushes && mode.to == single_format;
    const FloatFormat format = formats[mode.to];
    // Only these conversions keep the sign and the first digits of a NaN.
    if (std::isnan(value) && !mode.saturates &&
        (mode.from == double_format || mode.rounding == Rounding::nearest_away)) {
        const u32 digits =
            (std::bit_cast<u64>(value) | 1ULL << 51) << 12 >> (64 - format.fraction_bits);
        return ((std::signbit(value) ? format.sign() : 0) | (format.largest() + 1) | digits)
               << (mode.to == tf32_format ? 13 : 0);
    }
    const u32 bits =
        format.encode(mode.rounds_to_integer ? whole(value, mode.rounding) : value, mode);
    return mode.to == tf32_format ? bits << 13 : bits;
}

Handler from_double(Type to, FloatMode& mode) {
    if (to.is_integer()) {
        return for_any_integer(to, []<class T>(T) {
            return slow([](double a, Mode bits) {
                const FloatMode how = bits;
                return clamped<T>(whole(a, how.rounding), how.from == double_format);
            });
        });
    }
    mode.to = format_of(to);
    mode.own = to.bits;
    if (to == f64) {
        return slow([](double a, Mode bits) {
            const FloatMode how = bits;
            return saturated(how.rounds_to_integer ? whole(a, how.rounding) : a, how);
        });
    }
    return to.parts == 1
               ? slow([](double a, Mode bits) { return encoded(a, bits); })
               : slow([](double high, double low, Mode bits) {
                     return encoded(high, bits) << FloatMode(bits).own | encoded(low, bits);
                 });
}

void decode_conversion(Decoder& d) {
    FloatMode mode = read_float_mode(d);
    const Type to = d.type(), from = d.type();
    if (to.is_integer() && from.is_integer()) {
        if (!mode.saturates) {
            return d.emit_simple(resize(to, from), to, {from});
        }
        const Slot wide = d.temporary();
        d.emit(resize({from.kind, 64}, from), {wide, d.source(1, from)});
        d.emit(saturation(to, from), {d.result(to), wide});
    } else if (const Handler usual = usual_conversion(to, from, mode)) {
        d.emit_simple(usual, to, {from});
    } else if (to == f64 && from.is_integer() && from.bits == 64) {
        const auto make = []<class T>(T) {
            return slow([](T a, Mode bits) {
                return rounded(
                    FloatMode(bits).rounding, [](T x) { return static_cast<double>(x); }, a);
            });
        };
        d.emit_simple(for_integer(from, make), to, {from}, mode.bits());
    } else {
        const Slot source = d.source(1, from);
        const Slot high = emit_to_double(d, source, from, mode, from.parts - 1);
        const Slot low =
            to.parts == 1
                ? high
                : emit_to_double(d, from.parts == 2 ? source : d.source(2, from), from, mode, 0);
        mode.from = from == f64 ? double_format : single_format;
        const Handler handler = from_double(to, mode);
        d.emit(handler, {d.result(to), high, low}, mode.bits());
    }
}

} // namespace

// A result is extended by its own sign, so the narrower type says how to read the source.
Handler resize(Type to, Type from) {
    const auto as_integer = [](Type type) {
        return Type{type.is_integer() ? type.kind : Type::Kind::bits, type.bits * type.parts};
    };
    const Type narrower = as_integer(to.bytes() <= from.bytes() ? to : from);
    const bool drops_sign = narrower.is_signed() && !to.is_signed() && to.bits == 16;
    return for_any_integer(narrower, [&]<class T>(T) {
        if (from.bytes() == 8) {
            return fast([](u64 a) { return static_cast<T>(a); });
        }
        if constexpr (sizeof(T) == 8) {
            return Handler();
        } else {
            return to.bytes() == 8 ? fast([](T a) { return s64{a}; })
                   : drops_sign    ? slow([](T a) { return static_cast<u16>(a); })
                                   : fast([](T a) { return a; });
        }
    });
}

InstructionTable conversion_instructions() {
    return {{"cvt", decode_conversion}};
}

} // namespace gpulab::emulator
