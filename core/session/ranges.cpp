#include "session/ranges.h"

#include "common/names.h"
#include "common/numbers.h"
#include "session/session_keys.h"
#include "session/sweep.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {
namespace {

template <class Number>
struct Range {
    Number from;
    Number to;
    Number stride;
    bool multiplies;

    std::string_view fault() const {
        if (from > to) {
            return "is empty: 'from' is above 'to'";
        }
        if (multiplies && (stride <= 1 || from <= 0)) {
            return "never ends: 'factor' must be above 1, and 'from' above 0";
        }
        return stride <= 0 ? "never ends: 'step' must be above 0" : "";
    }
};

std::vector<Scalar> expand(const Range<WideInt>& range, const Place& place, Mistakes& mistakes) {
    if (!range.multiplies) {
        const WideInt steps = (range.to - range.from) / range.stride;
        check_case_count(static_cast<double>(steps + 1), place, mistakes);
    }
    std::vector<Scalar> numbers;
    for (WideInt value = range.from;;
         value = range.multiplies ? value * range.stride : value + range.stride) {
        numbers.push_back(integer_scalar(value));
        if (value > (range.multiplies ? range.to / range.stride : range.to - range.stride)) {
            return numbers;
        }
    }
}

// 0.1 + 2 * 0.1 is meant as 0.3, and the id should say so.
double without_rounding_error(double value, double error) {
    const double shorter = parse_real(fmt::format("{:.12g}", value)).value_or(value);
    return std::abs(value) <= error ? 0 : std::abs(shorter - value) <= error ? shorter : value;
}

std::vector<Scalar> expand(const Range<double>& range, const Place& place, Mistakes& mistakes) {
    // The wider type keeps a span such as 1e-300 to 1e300 from overflowing.
    const long double from = range.from;
    const long double stride = range.stride;
    const long double steps = range.multiplies ? std::log(range.to / from) / std::log(stride)
                                               : (range.to - from) / stride;
    const long double count = std::floor(steps + 1e-9L) + 1;
    check_case_count(static_cast<double>(std::min(count, 1e30L)), place, mistakes);
    std::vector<Scalar> numbers{range.from};
    for (int i = 1; i < count; ++i) {
        const auto value =
            static_cast<double>(range.multiplies ? from * std::pow(stride, i) : from + i * stride);
        const double scale =
            range.multiplies ? value * (i + 1) : std::abs(value) + std::abs(range.from);
        numbers.emplace_back(std::min(range.to, without_rounding_error(value, scale * 0x1p-51)));
    }
    return numbers;
}

template <class Number>
std::vector<Scalar> checked_expand(const Range<Number>& range, const YamlNode& node,
                                   const ParamDescription& param, Mistakes& mistakes) {
    if (range.fault().empty()) {
        return expand(range, node.place, mistakes);
    }
    mistakes.add(node.place, fmt::format("the sweep of {} {}", param.name, range.fault()));
    return {};
}

std::optional<Scalar> read_bound(const YamlNode& range, std::string_view key, ParamType type,
                                 Mistakes& mistakes) {
    const YamlNode* node = range.find(key);
    if (!node || !check_kind(*node, YamlNode::Kind::scalar, key, mistakes)) {
        return std::nullopt;
    }
    auto number = parse_number(node->text, type);
    if (!number) {
        mistakes.add(node->place, fmt::format("{} must be a {}number, not {}", key,
                                              type == ParamType::integer ? "whole " : "",
                                              in_quotes(node->text)));
    }
    return number;
}

} // namespace

std::optional<Scalar> parse_number(std::string_view text, ParamType type) {
    if (type == ParamType::integer) {
        const auto integer = parse_integer(text);
        return integer ? std::optional(integer_scalar(*integer)) : std::nullopt;
    }
    const auto real = parse_real(text);
    return real ? std::optional<Scalar>(*real) : std::nullopt;
}

std::vector<Scalar> read_range(const YamlNode& range, const ParamDescription& param,
                               Mistakes& mistakes) {
    const std::size_t before = mistakes.count();
    check_keys(range, session_keys::range, mistakes);
    const auto from = read_bound(range, session_keys::from.name, param.type, mistakes);
    const auto to = read_bound(range, session_keys::to.name, param.type, mistakes);
    const auto step = read_bound(range, session_keys::step.name, param.type, mistakes);
    const auto factor = read_bound(range, session_keys::factor.name, param.type, mistakes);
    if (mistakes.count() > before) {
        return {};
    }
    if (!from || !to || step.has_value() == factor.has_value()) {
        mistakes.add(range.place, "a range needs 'from', 'to', and either 'step' or 'factor'");
        return {};
    }
    const Scalar& stride = step ? *step : *factor;
    if (param.type == ParamType::integer) {
        return checked_expand(
            Range<WideInt>{*as_integer(*from), *as_integer(*to), *as_integer(stride), !step}, range,
            param, mistakes);
    }
    return checked_expand(Range<double>{*as_real(*from), *as_real(*to), *as_real(stride), !step},
                          range, param, mistakes);
}

} // namespace gpulab::host
