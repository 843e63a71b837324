// Arithmetic on integers.
#include "lanes.h"

#include "../block.h"

#include <limits>

namespace gpulab::emulator {
namespace {

template <class T>
using Twice = std::conditional_t<
    sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, s32, u32>,
    std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                       std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>>>;

template <class T>
T high_product(T a, T b) {
    return static_cast<T>(Twice<T>{a} * b >> bits_in<T>);
}

template <class T>
T wrapped_sum(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
}

s32 clamped_to_32(s64 value) {
    return static_cast<s32>(std::clamp<s64>(value, INT32_MIN, INT32_MAX));
}

// On each half of a word, for s16x2 and u16x2.
template <class Function>
Handler on_halves(Type type, Function /*function*/) {
    require(type.bits == 16);
    const auto make = []<class T>(T) {
        return slow([](u32 a, u32 b, Mode mode) -> u32 {
            return static_cast<u16>(Function()(static_cast<T>(a), static_cast<T>(b), mode)) |
                   static_cast<u32>(
                       Function()(static_cast<T>(a >> 16), static_cast<T>(b >> 16), mode))
                       << 16;
        });
    };
    return type.is_signed() ? make(s16{}) : make(u16{});
}

// The mode of an addition that takes part in a longer one.
enum : u32 { takes_carry = 1, gives_carry = 2, subtracts = 4 };

template <class T>
const Op* add_with_carry(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const Twice<T> a = warp.values<T>(op.slots[1])[lane], b = warp.values<T>(op.slots[2])[lane];
        const unsigned carry = (op.mode & takes_carry) != 0 ? warp.carries >> lane & 1 : 0;
        const Twice<T> sum = (op.mode & subtracts) != 0 ? a - b - carry : a + b + carry;
        warp.values<T>(op.slots[0])[lane] = static_cast<T>(sum);
        if ((op.mode & gives_carry) != 0) {
            set_predicate(warp.carries, 1U << lane, sum >> bits_in<T> != 0 ? all_lanes : 0);
        }
    });
    return &op + 1;
}

u32 carry_mode(Decoder& d) {
    return (d.name().ends_with('c') ? takes_carry : 0U) | (d.has("cc") ? gives_carry : 0U);
}

Handler carrying_sum(Type type) {
    return type.bits == 32 ? add_with_carry<u32> : type.bits == 64 ? add_with_carry<u64> : nullptr;
}

Handler plain_sum(Type type) {
    return for_unsigned(type, []<class T>(T) { return fast([](T a, T b) -> T { return a + b; }); });
}

void decode_sum(Decoder& d) {
    const Type type = d.type();
    const bool is_difference = d.name().starts_with("sub");
    const u32 mode = carry_mode(d) | (is_difference ? subtracts : 0U);
    Handler handler = nullptr;
    if ((mode & ~subtracts) != 0) {
        handler = carrying_sum(type);
    } else if (type.bits == 32 && d.has("sat")) {
        handler = slow([](s32 a, s32 b, Mode kind) {
            return clamped_to_32(kind.bits != 0 ? s64{a} - b : s64{a} + b);
        });
    } else if (is_difference) {
        handler = for_unsigned(
            type, []<class T>(T) { return fast([](T a, T b) -> T { return a - b; }); });
    } else {
        handler = type.parts == 2 ? on_halves(type, [](int a, int b, Mode) { return a + b; })
                                  : plain_sum(type);
    }
    d.emit_simple(handler, type, {type, type}, mode);
}

enum { low, high, wide };

Handler product(Type type, int part, bool has_24_bits) {
    if (has_24_bits) {
        require(type.bits == 32 && part != wide);
        return slow([](u32 a, u32 b, Mode mode) {
            const auto cut = [&](u32 x) {
                return (mode.bits & 1) != 0 ? static_cast<s32>(x << 8) >> 8 : s64{x & 0xffffff};
            };
            return static_cast<u32>(cut(a) * cut(b) >> (mode.bits >> 1) * 16);
        });
    }
    if (part == low) {
        return for_unsigned(
            type, []<class T>(T) { return fast([](T a, T b) -> T { return Stored<T>{a} * b; }); });
    }
    return for_integer(type, [&]<class T>(T) -> Handler {
        if constexpr (sizeof(T) == 8) {
            return part == high ? slow([](T a, T b) { return high_product(a, b); }) : nullptr;
        } else {
            return part == high ? fast([](T a, T b) { return high_product(a, b); })
                                : fast([](T a, T b) { return Twice<T>{a} * b; });
        }
    });
}

// mul and mad, with their forms for 24 bits and for carries.
void decode_product(Decoder& d) {
    const int part = d.choice({"lo", "hi", "wide"});
    const Type type = d.type();
    const Type result{type.kind, part == wide ? 2 * type.bits : type.bits};
    const bool has_24_bits = d.name().ends_with("24");
    const Handler multiply = product(type, part, has_24_bits);
    const u32 mode = (type.is_signed() ? 1 : 0) + 2 * part;
    if (d.name().starts_with("mul")) {
        return d.emit_simple(multiply, result, {type, type}, mode);
    }
    const u32 carry = carry_mode(d);
    if (part == low && type.bits == 32 && carry == 0 && !has_24_bits) {
        return d.emit_simple(fast([](u32 a, u32 b, u32 c) { return a * b + c; }), type,
                             {type, type, type});
    }
    const Slot factors = d.temporary();
    d.emit(multiply, {factors, d.source(1, type), d.source(2, type)}, mode);
    d.emit(carry != 0 ? carrying_sum(result) : plain_sum(result),
           {d.result(result), factors, d.source(3, result)}, carry);
}

[[noreturn]] void stop_at_zero(const Op& op, const Warp& warp, unsigned lane) {
    throw Fault{error("division_by_zero", warp.thread_name(lane) + " divides an integer by zero",
                      {warp.place_of(op)},
                      "Test the divisor first: a GPU would go on with an undefined value.")};
}

template <class T>
const Op* divide(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const T a = lane_value<T>(op, warp, op.slots[1], lane),
                b = lane_value<T>(op, warp, op.slots[2], lane);
        if (b == 0) {
            stop_at_zero(op, warp, lane);
        }
        // The smallest number over -1 would stop the host's processor.
        const bool negates = std::is_signed_v<T> && b == static_cast<T>(-1);
        const T result = op.mode != 0 ? (negates ? 0 : a % b)
                         : negates    ? wrapped_sum<T>(~a, 1)
                                      : a / b;
        warp.values<Stored<T>>(op.slots[0])[lane] = result;
    });
    return &op + 1;
}

void decode_division(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(for_integer(type, []<class T>(T) { return &divide<T>; }), type, {type, type},
                  d.name() == "rem" ? 1 : 0);
}

void decode_extreme(Decoder& d) {
    const Type type = d.type();
    const bool is_max = d.name() == "max";
    const u32 mode = (is_max ? 1 : 0) | (d.has("relu") ? 2 : 0);
    constexpr auto any_kind = [](s32 a, s32 b, Mode kind) {
        const s32 extreme = (kind.bits & 1) != 0 ? std::max(a, b) : std::min(a, b);
        return (kind.bits & 2) != 0 ? std::max(extreme, 0) : extreme;
    };
    const Handler handler = type.parts == 2 ? on_halves(type, any_kind)
                            : mode > 1
                                ? (type.bits == 32 ? slow(any_kind) : nullptr)
                                : for_integer(type, [&]<class T>(T) {
                                      return is_max ? fast([](T a, T b) { return a > b ? a : b; })
                                                    : fast([](T a, T b) { return a < b ? a : b; });
                                  });
    d.emit_simple(handler, type, {type, type}, mode);
}

void decode_sign(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(for_unsigned(type,
                               [&]<class T>(T) {
                                   return d.name() == "neg"
                                              ? fast([](T a) -> T { return 0 - a; })
                                              : fast([](T a) -> T {
                                                    return a >> (bits_in<T> - 1) != 0 ? 0 - a : a;
                                                });
                               }),
                  type, {type});
}

void decode_distance(Decoder& d) {
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T a, T b, T c) {
            return wrapped_sum<T>(
                c, wrapped_sum<T>(std::max(a, b), wrapped_sum<T>(~std::min(a, b), 1)));
        });
    };
    d.emit_simple(for_integer(type, make), type, {type, type, type});
}

// dp4a and dp2a
void decode_dot_product(Decoder& d) {
    const u32 half = d.name() == "dp4a" ? 0 : 1 + d.choice({"lo", "hi"});
    const u32 is_a_signed = d.type().is_signed() ? 4 : 0;
    const u32 is_b_signed = d.type().is_signed() ? 8 : 0;
    const auto dot = [](u32 a, u32 b, u32 sum, Mode mode) {
        const auto part = [](u32 word, unsigned index, unsigned bits, bool is_signed) {
            const u32 top = word << (32 - bits - index * bits);
            return is_signed ? static_cast<u32>(static_cast<s32>(top) >> (32 - bits))
                             : top >> (32 - bits);
        };
        const unsigned count = mode.bits % 4 == 0 ? 4 : 2;
        for (unsigned i = 0; i < count; ++i) {
            sum += part(a, i, 32 / count, (mode.bits & 4) != 0) *
                   part(b, i + (mode.bits & 2), 8, (mode.bits & 8) != 0);
        }
        return sum;
    };
    d.emit_simple(slow(dot), b32, {b32, b32, b32}, half | is_a_signed | is_b_signed);
}

} // namespace

InstructionTable integer_instructions() {
    return {{"add", decode_sum},      {"addc", decode_sum},         {"sub", decode_sum},
            {"subc", decode_sum},     {"mul", decode_product},      {"mul24", decode_product},
            {"mad", decode_product},  {"madc", decode_product},     {"mad24", decode_product},
            {"div", decode_division}, {"rem", decode_division},     {"min", decode_extreme},
            {"max", decode_extreme},  {"abs", decode_sign},         {"neg", decode_sign},
            {"sad", decode_distance}, {"dp4a", decode_dot_product}, {"dp2a", decode_dot_product}};
}

} // namespace gpulab::emulator
