#include "model/expect.h"

#include "common/names.h"
#include "common/numbers.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

bool answers_agree(const Scalar& a, const Scalar& b, double tolerance) {
    if (as_integer(a) && as_integer(b)) {
        return as_integer(a) == as_integer(b);
    }
    if (as_real(a) && as_real(b)) {
        return as_real(a) == as_real(b) || std::abs(*as_real(a) - *as_real(b)) <= tolerance;
    }
    return a == b;
}

namespace {

// A lab does not declare its values' types, so the answer decides how a word is read.
bool meets(const Scalar& value, const Scalar& expected, double tolerance) {
    if (const bool* truth = std::get_if<bool>(&value)) {
        return parse_boolean(to_text(expected)) == *truth;
    }
    if (const auto* word = std::get_if<std::string>(&value)) {
        return same_name(*word, to_text(expected));
    }
    return answers_agree(value, expected, tolerance);
}

} // namespace

std::optional<std::string> unexpected_values(const Named<Scalar>& expect,
                                             const Named<Scalar>& values,
                                             const Named<double>& tolerances) {
    std::string reason;
    for (const auto& [name, expected] : expect) {
        const Scalar* value = find_named(values, name);
        const double* tolerance = find_named(tolerances, name);
        if (value && meets(*value, expected, tolerance ? *tolerance : 0)) {
            continue;
        }
        reason += fmt::format("{}{} is {}, but the session expects {}", reason.empty() ? "" : "; ",
                              name, value ? to_text(*value) : "not reported", to_text(expected));
        if (value && tolerance) {
            reason += fmt::format(" within {:.3g}", *tolerance);
        }
    }
    return reason.empty() ? std::nullopt : std::optional(reason);
}

} // namespace gpulab::host
