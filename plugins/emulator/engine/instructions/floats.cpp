// Arithmetic on floats and doubles.
#include "rounding.h"

namespace gpulab::emulator {
namespace {

template <class T, std::size_t>
using Same = T;

struct Quotient : std::divides<> {};

// Only a division prefers the NaN of its first operand.
template <class Function, class T, class... Others>
T finished(T result, T a, Others... others) {
    return std::is_same_v<Function, Quotient> && std::isnan(a) ? with_gpu_nan(result, a)
                                                               : with_gpu_nan(result, a, others...);
}

template <class T, class Function, std::size_t... index>
Handler arithmetic(FloatMode mode, std::index_sequence<index...> /*operands*/) {
    if (mode.is_plain()) {
        return fast([](Same<T, index>... x) { return finished<Function>(Function()(x...), x...); });
    }
    return slow([](Same<T, index>... x, Mode bits) {
        const FloatMode how = bits;
        T result = rounded(how.rounding, Function(), flushed(x, how)...);
        // A GPU flushes what would be subnormal if exponents had no limit, though it rounds to
        // more.
        if (sizeof(T) == 4 && how.flushes &&
            std::abs(result) == std::numeric_limits<float>::min()) {
            result = formats[single_format].decode(formats[single_format].encode(
                rounded(how.rounding, Function(), double{flushed(x, how)}...), how));
        }
        return finished<Function>(saturated(flushed(result, how), how), x...);
    });
}

template <std::size_t operands, class Function>
void decode_arithmetic(Decoder& d, Function /*function*/) {
    // The exact result is within the error of the approximate forms.
    d.ignore({"approx", "full"});
    const FloatMode mode = read_float_mode(d);
    const Type type = d.type();
    const Handler handler = for_float(type, [&]<class T>(T) {
        return arithmetic<T, Function>(mode, std::make_index_sequence<operands>());
    });
    [&]<std::size_t... index>(std::index_sequence<index...>) {
        d.emit_simple(handler, type, {Same<Type, index>(type)...}, mode.bits());
    }(std::make_index_sequence<operands>());
}

void decode_fused(Decoder& d) {
    decode_arithmetic<3>(d, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

// It multiplies by the reciprocal, which is 0 for the largest divisors.
void decode_float_division(Decoder& d) {
    if (!d.has("approx")) {
        return decode_arithmetic<2>(d, Quotient());
    }
    decode_arithmetic<2>(d, []<class T>(T a, T b) {
        return std::abs(b) > 0x1p126 ? a * std::copysign(T{0}, b) : a / b;
    });
}

void decode_approximation(Decoder& d) {
    static constexpr std::pair<std::string_view, double (*)(double)> functions[] = {
        {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
        {"sin", std::sin},
        {"cos", std::cos},
        {"lg2", std::log2},
        {"ex2", std::exp2},
        {"tanh", std::tanh}};
    require(d.has("approx"));
    FloatMode mode = read_float_mode(d);
    mode.own =
        std::ranges::find(functions, d.name(), [](const auto& entry) { return entry.first; }) -
        functions;
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T x, Mode bits) {
            const FloatMode how = bits;
            return with_gpu_nan(
                flushed(static_cast<T>(functions[how.own].second(flushed(x, how))), how), x);
        });
    };
    d.emit_simple(for_float(type, make), type, {type}, mode.bits());
}

void decode_float_extreme(Decoder& d) {
    FloatMode mode = read_float_mode(d);
    mode.own = read_extreme_mode(d);
    const Type type = d.type();
    const auto make = [&]<class T>(T) {
        if (!mode.is_plain() || mode.own > takes_larger) {
            return slow([](T a, T b, Mode bits) {
                const FloatMode how = bits;
                return with_gpu_nan(any_extreme(flushed(a, how), flushed(b, how), how.own), a, b);
            });
        }
        return mode.own != 0
                   ? fast([](T a, T b) { return with_gpu_nan(extreme(a, b, true), a, b); })
                   : fast([](T a, T b) { return with_gpu_nan(extreme(a, b, false), a, b); });
    };
    d.emit_simple(for_float(type, make), type, {type, type}, mode.bits());
}

void decode_test(Decoder& d) {
    const u32 test =
        d.choice({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    const Type type = d.type();
    const auto make = []<class T>(T) {
        return slow([](T x, Mode which) {
            const bool answers[] = {std::isfinite(x),
                                    std::isinf(x),
                                    !std::isnan(x),
                                    std::isnan(x),
                                    std::isnormal(x) || x == 0,
                                    std::fpclassify(x) == FP_SUBNORMAL};
            return answers[which.bits];
        });
    };
    d.emit_simple(for_float(type, make), pred, {type}, test);
}

void decode_copy_sign(Decoder& d) {
    const Type type = d.type();
    d.emit_simple(
        for_float(type,
                  []<class T>(T) { return fast([](T a, T b) { return std::copysign(b, a); }); }),
        type, {type, type});
}

} // namespace

InstructionTable float_instructions() {
    return {
        {"add", [](Decoder& d) { decode_arithmetic<2>(d, std::plus()); }},
        {"sub", [](Decoder& d) { decode_arithmetic<2>(d, std::minus()); }},
        {"mul", [](Decoder& d) { decode_arithmetic<2>(d, std::multiplies()); }},
        {"neg", [](Decoder& d) { decode_arithmetic<1>(d, std::negate()); }},
        {"abs", [](Decoder& d) { decode_arithmetic<1>(d, [](auto x) { return std::abs(x); }); }},
        {"rcp", [](Decoder& d) { decode_arithmetic<1>(d, [](auto x) { return 1 / x; }); }},
        {"sqrt", [](Decoder& d) { decode_arithmetic<1>(d, [](auto x) { return std::sqrt(x); }); }},
        {"fma", decode_fused},
        {"mad", decode_fused},
        {"div", decode_float_division},
        {"rsqrt", decode_approximation},
        {"sin", decode_approximation},
        {"cos", decode_approximation},
        {"lg2", decode_approximation},
        {"ex2", decode_approximation},
        {"tanh", decode_approximation},
        {"min", decode_float_extreme},
        {"max", decode_float_extreme},
        {"testp", decode_test},
        {"copysign", decode_copy_sign}};
}

} // namespace gpulab::emulator
