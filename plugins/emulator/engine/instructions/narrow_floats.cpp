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
             decode_narrow(d, 2, [](double a, double b, double, u8) { return sticky_sum(a, b); });
         }},
        {"sub",
         [](Decoder& d) {
             decode_narrow(d, 2, [](double a, double b, double, u8) { return sticky_sum(a, -b); });
         }},
        {"mul",
         [](Decoder& d) {
             decode_narrow(d, 2, [](double a, double b, double, u8) { return a * b; });
         }},
        {"fma",
         [](Decoder& d) {
             decode_narrow(d, 3,
                           [](double a, double b, double c, u8) { return sticky_sum(a * b, c); });
         }},
        {"abs",
         [](Decoder& d) {
             decode_narrow(d, 1, [](double a, double, double, u8) { return std::abs(a); });
         }},
        {"neg",
         [](Decoder& d) { decode_narrow(d, 1, [](double a, double, double, u8) { return -a; }); }},
        {"min", decode_narrow_extreme},
        {"max", decode_narrow_extreme}};
}

} // namespace gpulab::emulator
