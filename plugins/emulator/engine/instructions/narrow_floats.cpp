// Arithmetic on half and bfloat16, alone or in pairs. It is done in doubles, and rounded once.
#include "rounding.h"

namespace gpulab::emulator {
namespace {

// `function` takes three doubles and the instruction's own mode, whatever it needs of them.
template <class Function>
void decode_narrow(Decoder& d, std::size_t operands, Function /*function*/, u8 own = 0) {
    FloatMode mode = read_float_mode(d);
    const Type type = d.type();
    mode.own = own;
    mode.from = format_of(type);
    mode.to = type.parts;
    const auto compute = [](u32 a, u32 b, u32 c, Mode bits) {
        const FloatMode how = bits;
        const FloatFormat format = formats[how.from];
        u32 result = 0;
        for (unsigned shift = 0; shift < 16U * how.to; shift += 16) {
            const auto part = [&](u32 word) { return format.decode(word >> shift, how.flushes); };
            result |= format.encode(Function()(part(a), part(b), part(c), how.own), how) << shift;
        }
        return result;
    };
    require(d.operand_count() == operands + 1);
    const Slot a = d.source(1, type);
    d.emit(slow(compute),
           {d.result(type), a, operands > 1 ? d.source(2, type) : a,
            operands > 2 ? d.source(3, type) : a},
           mode.bits());
}

// A float has more than twice their digits, so rounding a sum or a product twice does no harm.
template <bool is_half, class Function>
Handler through_floats() {
    return fast([](u32 a, u32 b) {
        const auto part = [&](unsigned shift) {
            const u32 x = a >> shift & 0xffff, y = b >> shift & 0xffff;
            return is_half ? float_to_half(Function()(half_to_float(x), half_to_float(y)))
                           : float_to_bfloat(Function()(std::bit_cast<float>(x << 16),
                                                        std::bit_cast<float>(y << 16)));
        };
        return part(0) | part(16) << 16;
    });
}

// False if the instruction has a modifier that this cannot serve.
template <class Function>
bool decode_quickly(Decoder& d) {
    d.has("rn");
    if (d.modifiers_left() != 1) {
        return false;
    }
    const Type type = d.type();
    d.emit_simple(type.is_float(16) ? through_floats<true, Function>()
                                    : through_floats<false, Function>(),
                  type, {type, type});
    return true;
}

// For halves a double holds all that matters of the sum. Its float gets a last bit that says
// whether it is inexact.
void decode_narrow_fused(Decoder& d) {
    d.has("rn");
    if (d.modifiers_left() != 1 || !d.last_type().is_float(16)) {
        return decode_narrow(d, 3,
                             [](double a, double b, double c, u8) { return sticky_sum(a * b, c); });
    }
    const auto fused = [](u32 a, u32 b, u32 c) {
        const auto part = [&](unsigned shift) {
            const auto value = [&](u32 word) {
                return double{half_to_float(word >> shift & 0xffff)};
            };
            const double sum = value(a) * value(b) + value(c);
            const auto near = static_cast<float>(sum);
            const u32 below = std::bit_cast<u32>(near) - (std::abs(near) > std::abs(sum) ? 1 : 0);
            return float_to_half(std::bit_cast<float>(below | (near != sum ? 1 : 0)));
        };
        return part(0) | part(16) << 16;
    };
    const Type type = d.type();
    d.emit_simple(fast(fused), type, {type, type, type});
}

void decode_narrow_approximation(Decoder& d) {
    require(d.has("approx"));
    decode_narrow(
        d, 1,
        [](double a, double, double, u8 is_tanh) {
            return is_tanh != 0 ? std::tanh(a) : std::exp2(a);
        },
        d.name() == "tanh" ? 1 : 0);
}

void decode_narrow_extreme(Decoder& d) {
    decode_narrow(
        d, 2, [](double a, double b, double, u8 kind) { return any_extreme(a, b, kind); },
        read_extreme_mode(d));
}

} // namespace

InstructionTable narrow_float_instructions() {
    return {
        {"add",
         [](Decoder& d) {
             if (!decode_quickly<std::plus<>>(d)) {
                 decode_narrow(d, 2,
                               [](double a, double b, double, u8) { return sticky_sum(a, b); });
             }
         }},
        {"sub",
         [](Decoder& d) {
             if (!decode_quickly<std::minus<>>(d)) {
                 decode_narrow(d, 2,
                               [](double a, double b, double, u8) { return sticky_sum(a, -b); });
             }
         }},
        {"mul",
         [](Decoder& d) {
             if (!decode_quickly<std::multiplies<>>(d)) {
                 decode_narrow(d, 2, [](double a, double b, double, u8) { return a * b; });
             }
         }},
        {"fma", decode_narrow_fused},
        {"abs",
         [](Decoder& d) {
             decode_narrow(d, 1, [](double a, double, double, u8) { return std::abs(a); });
         }},
        {"neg",
         [](Decoder& d) { decode_narrow(d, 1, [](double a, double, double, u8) { return -a; }); }},
        {"ex2", decode_narrow_approximation},
        {"tanh", decode_narrow_approximation},
        {"min", decode_narrow_extreme},
        {"max", decode_narrow_extreme}};
}

} // namespace gpulab::emulator
