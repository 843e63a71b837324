// Comparing two values, and choosing between two.
#include "rounding.h"

namespace gpulab::emulator {
namespace {

// A comparison is the set of outcomes for which it holds.
enum : u8 { less = 1, equal = 2, greater = 4, unordered = 8 };

u8 read_comparison(Decoder& d) {
    const int unsigned_form = d.choice({"lo", "ls", "hi", "hs"}, -1);
    if (unsigned_form >= 0) {
        return std::array<u8, 4>{less, less | equal, greater, greater | equal}[unsigned_form];
    }
    return 1 + d.choice({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                         "gtu", "neu", "geu"});
}

template <class T>
bool holds(T a, T b, u32 outcomes) {
    return ((a < b ? less : a == b ? equal : a > b ? greater : unordered) & outcomes) != 0;
}

// The lanes for which a < b, or a == b, are found with vector instructions, and the rest from
// those.
template <class T>
const Op* compare(const Op& op, Warp& warp) {
    const auto lanes_where = [&](auto test) {
        Lanes found = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const bool is_true = test(lane_value<T>(op, warp, op.slots[1], lane),
                                      lane_value<T>(op, warp, op.slots[2], lane));
            found |= (0 - u32{is_true}) & lane_bits<u32>[lane];
        }
        return found;
    };
    // An integer has no fourth outcome, so two of the other three are the opposite of one.
    const bool is_inverted =
        std::is_integral_v<T> ? std::popcount(op.mode) == 2 : (op.mode & unordered) != 0;
    const u32 outcomes = is_inverted ? ~op.mode : op.mode;
    Lanes truths = (outcomes & less) != 0 ? lanes_where(std::less()) : 0;
    truths |= (outcomes & equal) != 0 ? lanes_where(std::equal_to()) : 0;
    truths |= (outcomes & greater) != 0 ? lanes_where(std::greater()) : 0;
    set_predicate(warp.predicate(op.slots[0]), warp.lanes, is_inverted ? ~truths : truths);
    return &op + 1;
}

// Of one part of each operand, if they are pairs.
void emit_comparison(Decoder& d, Slot result, Type type, FloatMode mode, unsigned part) {
    const auto make = []<class T>(T) { return vectorised<compare<T>>(); };
    const Slot a = d.source(1, type), b = d.source(2, type);
    if (type.is_integer() || (type.bits >= 32 && !mode.flushes)) {
        d.emit(type.is_integer() ? for_integer(type, make) : for_float(type, make), {result, a, b},
               mode.own);
        return;
    }
    mode.from = format_of(type);
    mode.to = 16 * part;
    require(mode.from != double_format);
    const auto in_doubles = [](u32 x, u32 y, Mode bits) {
        const FloatMode how = bits;
        const FloatFormat format = formats[how.from];
        return holds(format.decode(x >> how.to, how.flushes),
                     format.decode(y >> how.to, how.flushes), how.own);
    };
    d.emit(slow(in_doubles), {result, a, b}, mode.bits());
}

// The two truths of a setp: of the comparison and its opposite, or of each part of a pair.
void emit_truths(Decoder& d, Type type, std::span<const Slot> results) {
    FloatMode mode;
    mode.own = read_comparison(d);
    mode.flushes = d.has("ftz");
    const int combination = d.choice({"and", "or", "xor"}, -1);
    if (combination < 0 && results.size() == 1) {
        return emit_comparison(d, results[0], type, mode, 0);
    }
    const Slot truths[] = {d.temporary(), d.temporary()};
    emit_comparison(d, truths[0], type, mode, 0);
    if (type.parts == 2) {
        emit_comparison(d, truths[1], type, mode, 1);
    } else {
        d.emit(invert_predicate, {truths[1], truths[0]});
    }
    // A result may be the same register as the last operand.
    const Slot inverse = d.temporary();
    d.emit(invert_predicate, {inverse, combination < 0 ? d.constant(1, pred) : d.source(3, pred)});
    const auto combine = [](bool truth, bool is_other_false, Mode how) {
        return how.bits == 0   ? truth && !is_other_false
               : how.bits == 1 ? truth || !is_other_false
                               : truth == is_other_false;
    };
    for (std::size_t i = 0; i < results.size(); ++i) {
        d.emit(slow(combine), {results[i], truths[i], inverse}, std::max(combination, 0));
    }
}

void decode_set_predicate(Decoder& d) {
    const std::array results = {d.result(pred), d.has_second_result() ? d.second_result() : 0};
    emit_truths(d, d.type(), std::span(results).first(d.has_second_result() ? 2 : 1));
}

void decode_set(Decoder& d) {
    const Type result = d.type(), type = d.type();
    const std::array truths = {d.temporary(), d.temporary()};
    emit_truths(d, type, truths);
    const u32 one = result.is_integer() ? ~0U : formats[format_of(result)].encode(1, {});
    require(result.bytes() <= 4);
    d.emit(slow([](bool first, bool second, u32 if_first, u32 if_second) {
               return (first ? if_first : 0) | (second ? if_second : 0);
           }),
           {d.result(result), truths[0], truths[1],
            d.constant(type.parts == 2 ? one & 0xffff : one, b32),
            d.constant(type.parts == 2 ? one << 16 : 0, b32)});
}

Handler selection(Type type) {
    return type.bytes() == 8 ? fast([](u64 a, u64 b, bool is_a) { return is_a ? a : b; })
                             : fast([](u32 a, u32 b, bool is_a) { return is_a ? a : b; });
}

void decode_select(Decoder& d) {
    const Type type = d.type();
    require(type != pred);
    d.emit_simple(selection(type), type, {type, type, pred});
}

void decode_select_by_sign(Decoder& d) {
    const Type type = d.type(), tested = d.type();
    const Slot is_a = d.temporary();
    d.emit(tested.is_integer() ? vectorised<compare<s32>>() : vectorised<compare<float>>(),
           {is_a, d.source(3, b32), d.constant(0, b32)}, greater | equal);
    d.emit(selection(type), {d.result(type), d.source(1, type), d.source(2, type), is_a});
}

} // namespace

InstructionTable comparison_instructions() {
    return {{"setp", decode_set_predicate},
            {"set", decode_set},
            {"selp", decode_select},
            {"slct", decode_select_by_sign}};
}

} // namespace gpulab::emulator
