// One number for all the results of a form.
#pragma once

#include "forms.h"
#include "inputs.h"

#include <map>

// Whether an approximate result is as near to the exact one as CUDA's documentation promises.
template <class Real, class Bits>
bool is_near_enough(const Form& form, const Operands& operands, std::uint64_t bits) {
    using Function = long double (*)(long double, long double);
    static const std::map<std::string, Function> functions = {
        {"div", [](long double a, long double b) { return a / b; }},
        {"rcp", [](long double a, long double) { return 1 / a; }},
        {"sqrt", [](long double a, long double) { return std::sqrt(a); }},
        {"rsqrt", [](long double a, long double) { return 1 / std::sqrt(a); }},
        {"exp2", [](long double a, long double) { return std::exp2(a); }},
        {"log2", [](long double a, long double) { return std::log2(a); }},
        {"sin", [](long double a, long double) { return std::sin(a); }},
        {"cos", [](long double a, long double) { return std::cos(a); }},
        {"tanh", [](long double a, long double) { return std::tanh(a); }}};
    const auto real = [](std::uint64_t word) {
        return std::bit_cast<Real>(static_cast<Bits>(word));
    };
    const auto flushed = [&](Real x) {
        return form.text.find(".ftz") != std::string::npos && !std::isnormal(x) && std::isfinite(x)
                   ? x * 0
                   : x;
    };
    const Real a = flushed(real(operands[0])), result = real(bits);
    if ((form.function == "sin" || form.function == "cos") && std::isfinite(a) &&
        std::abs(a) > 3.1416) {
        return true; // nothing is promised
    }
    const long double exact = functions.at(form.function)(a, flushed(real(operands[1])));
    const Real size = std::abs(static_cast<Real>(exact));
    const long double last_place = std::ldexp(1.0L, std::ilogb(std::isnormal(size) ? size : 1) + 1 -
                                                        std::numeric_limits<Real>::digits);
    return std::isnormal(size)
               ? std::abs(result - exact) <=
                     std::max<long double>(form.last_places * last_place, form.absolute)
           : std::isnan(size) ? std::isnan(result)
           : std::isinf(size)
               ? result == static_cast<Real>(exact)
               : std::abs(result) <=
                     std::max<double>(std::numeric_limits<Real>::min(), form.absolute);
}

// An approximate result that is near enough counts as 0, and any other by its bits.
inline std::uint32_t digest_of(const Form& form, const std::vector<Operands>& cases,
                               const std::vector<std::uint64_t>& results) {
    std::uint64_t digest = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const bool is_near =
            !form.function.empty() &&
            (form.kind == "f64" ? is_near_enough<double, std::uint64_t>(form, cases[i], results[i])
                                : is_near_enough<float, std::uint32_t>(form, cases[i], results[i]));
        digest = (std::rotl(digest, 29) ^ (is_near ? 0 : results[i] + 1)) * 0x9e3779b97f4a7c15;
    }
    return digest >> 32;
}
