// Logic, shifts and bit fields.
#include "lanes.h"

namespace gpulab::emulator {
namespace {

template <class Function>
const Op* combine_predicates(const Op& op, Warp& warp) {
    set_predicate(warp.predicate(op.slots[0]), warp.lanes,
                  Function()(warp.predicate(op.slots[1]), warp.predicate(op.slots[2])));
    return &op + 1;
}

template <class Function>
void decode_logic(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(type == pred      ? combine_predicates<Function>
                  : type.bits == 64 ? fast([](u64 a, u64 b) { return Function()(a, b); })
                                    : fast([](u32 a, u32 b) { return Function()(a, b); }),
                  type, {type, type});
}

void decode_not(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(type == pred      ? invert_predicate
                  : type.bits == 64 ? fast([](u64 a) { return ~a; })
                                    : fast([](u32 a) { return ~a; }),
                  type, {type});
}

void decode_logical_not(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(
        for_unsigned(type,
                     []<class T>(T) { return slow([](T a) -> T { return a == 0 ? 1 : 0; }); }),
        type, {type});
}

void decode_truth_table(Decoder& d) {
    const auto look_up = [](u32 a, u32 b, u32 c, u32 table) {
        u32 result = 0;
        for (unsigned row = 0; row < 8; ++row) {
            const u32 matches =
                ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
            result |= (table >> row & 1) != 0 ? matches : 0;
        }
        return result;
    };
    require(d.type() == b32);
    d.emit_simple(slow(look_up), b32, {b32, b32, b32, b32});
}

// A count above the width stops at the width.
template <class T>
T shifted_left(T a, u32 count) {
    return count < bits_in<T> ? static_cast<T>(Stored<T>{a} << count % bits_in<T>) : 0;
}

template <class T>
T shifted_right(T a, u32 count) {
    if constexpr (std::is_signed_v<T>) {
        return static_cast<T>(a >> std::min(count, bits_in<T> - 1));
    }
    return count < bits_in<T> ? static_cast<T>(a >> count % bits_in<T>) : 0;
}

// Most counts are numbers, and the same for all lanes, which every processor can vectorise.
void decode_shift(Decoder& d) {
    const Type type = d.type();
    const bool is_left = d.name() == "shl";
    const ptx::Operand& count = d.operand(2);
    const bool is_fixed =
        count.kind == ptx::Operand::Kind::integer && count.value >= 0 && count.value < type.bits;
    const auto left = [&]<class T>(T) {
        return is_fixed ? fast([](T a, Mode by) { return static_cast<T>(Stored<T>{a} << by.bits); })
                        : fast([](T a, u32 by) { return shifted_left(a, by); });
    };
    const auto right = [&]<class T>(T) {
        return is_fixed ? fast([](T a, Mode by) { return static_cast<T>(a >> by.bits); })
                        : fast([](T a, u32 by) { return shifted_right(a, by); });
    };
    d.emit(is_left ? for_unsigned(type, left) : for_integer(type, right),
           {d.result(type), d.source(1, type), is_fixed ? 0 : d.source(2, b32)}, count.value);
}

void decode_funnel_shift(Decoder& d) {
    const u32 is_right = d.choice({"l", "r"});
    const u32 clamps = d.choice({"wrap", "clamp"});
    const auto shift = [](u32 low, u32 high, u32 count, Mode mode) {
        const u64 both = u64{high} << 32 | low;
        count = (mode.bits & 2) != 0 ? std::min(count, 32U) : count % 32;
        return static_cast<u32>(both >> ((mode.bits & 1) != 0 ? count : 32 - count));
    };
    require(d.type() == b32);
    d.emit_simple(fast(shift), b32, {b32, b32, b32}, is_right | clamps << 1);
}

void decode_count(Decoder& d) {
    const Type type = d.type();
    const auto make = [&]<class T>(T) {
        return d.name() == "popc" ? fast([](T a) -> u32 { return std::popcount(a); })
                                  : slow([](T a) -> u32 { return std::countl_zero(a); });
    };
    d.emit_simple(for_unsigned(type, make), b32, {type});
}

void decode_find_bit(Decoder& d) {
    const u32 gives_shift = d.has("shiftamt") ? 1 : 0;
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T a, Mode mode) -> u32 {
            const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
            return bits == 0        ? ~0U
                   : mode.bits != 0 ? std::countl_zero(bits)
                                    : std::bit_width(bits) - 1;
        });
    };
    d.emit_simple(for_integer(type, make), b32, {type}, gives_shift);
}

void decode_find_nth(Decoder& d) {
    const auto find = [](u32 mask, u32 base, s32 offset) {
        const int step = offset > 0 ? 1 : -1;
        for (u32 place = base; place < 32; place += step) {
            const bool is_set = (mask >> place & 1) != 0;
            offset -= is_set && offset != 0 ? step : 0;
            if (offset == 0) {
                return is_set ? place : ~0U;
            }
        }
        return ~0U;
    };
    require(d.type() == b32);
    d.emit_simple(slow(find), b32, {b32, b32, b32});
}

void decode_reverse(Decoder& d) {
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T a) {
            u64 x = a;
            x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
            x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
            x = (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
            return static_cast<T>(__builtin_bswap64(x) >> (64 - bits_in<T>));
        });
    };
    d.emit_simple(for_unsigned(type, make), type, {type});
}

template <class T>
T low_ones(u32 count) {
    return static_cast<T>(shifted_left<T>(1, count) - 1);
}

template <class T>
T field_of(T a, u32 start, u32 length) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto mask = low_ones<Unsigned>(length);
    const auto field = static_cast<Unsigned>(shifted_right(a, start));
    const bool is_negative =
        std::is_signed_v<T> && length != 0 && (shifted_right(a, start + length - 1) & 1) != 0;
    return static_cast<T>(is_negative ? field | ~mask : field & mask);
}

void decode_extract(Decoder& d) {
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T a, u8 start, u8 length) { return field_of(a, start, length); });
    };
    d.emit_simple(for_integer(type, make), type, {type, b32, b32});
}

void decode_insert(Decoder& d) {
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T field, T into, u8 start, u8 length) -> T {
            const T mask = shifted_left(low_ones<T>(length), start);
            return (into & ~mask) | (shifted_left(field, start) & mask);
        });
    };
    d.emit_simple(for_unsigned(type, make), type, {type, type, b32, b32});
}

u32 wrapped_or_clamped(u32 count, Mode clamps) {
    return clamps.bits != 0 ? std::min(count, 32U) : count % 32;
}

void decode_extend(Decoder& d) {
    const u32 clamps = d.choice({"wrap", "clamp"});
    const Handler handler = d.type().is_signed()
                                ? slow([](s32 a, u32 length, Mode mode) {
                                      return field_of(a, 0, wrapped_or_clamped(length, mode));
                                  })
                                : slow([](u32 a, u32 length, Mode mode) {
                                      return field_of(a, 0, wrapped_or_clamped(length, mode));
                                  });
    d.emit_simple(handler, b32, {b32, b32}, clamps);
}

void decode_mask(Decoder& d) {
    const u32 clamps = d.choice({"wrap", "clamp"});
    const auto mask = [](u32 start, u32 length, Mode mode) {
        return shifted_left(low_ones<u32>(wrapped_or_clamped(length, mode)),
                            wrapped_or_clamped(start, mode));
    };
    require(d.type() == b32);
    d.emit_simple(slow(mask), b32, {b32, b32}, clamps);
}

u32 permuted(u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (unsigned i = 0; i < 4; ++i) {
        const u32 selector = selectors >> 4 * i;
        const u32 byte = ((selector & 4) != 0 ? high : low) >> 8 * (selector & 3) & 0xff;
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

void decode_permute(Decoder& d) {
    const int named = d.choice({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}, -1);
    const auto by_name = [](u32 low, u32 high, u32 which, Mode mode) {
        constexpr u16 selectors[][4] = {
            {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
            {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
            {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
        return permuted(low, high, selectors[mode.bits][which % 4]);
    };
    require(d.type() == b32);
    d.emit_simple(named >= 0 ? slow(by_name)
                             : fast([](u32 a, u32 b, u32 c) { return permuted(a, b, c); }),
                  b32, {b32, b32, b32}, named);
}

} // namespace

const Op* invert_predicate(const Op& op, Warp& warp) {
    set_predicate(warp.predicate(op.slots[0]), warp.lanes, ~warp.predicate(op.slots[1]));
    return &op + 1;
}

InstructionTable bit_instructions() {
    return {{"and", decode_logic<std::bit_and<>>},
            {"or", decode_logic<std::bit_or<>>},
            {"xor", decode_logic<std::bit_xor<>>},
            {"not", decode_not},
            {"cnot", decode_logical_not},
            {"lop3", decode_truth_table},
            {"shl", decode_shift},
            {"shr", decode_shift},
            {"shf", decode_funnel_shift},
            {"popc", decode_count},
            {"clz", decode_count},
            {"bfind", decode_find_bit},
            {"fns", decode_find_nth},
            {"brev", decode_reverse},
            {"bfe", decode_extract},
            {"bfi", decode_insert},
            {"szext", decode_extend},
            {"bmsk", decode_mask},
            {"prmt", decode_permute}};
}

} // namespace gpulab::emulator
