#include "mark/text/same_output.h"

#include "check/sources.h"
#include "common/names.h"
#include "common/text.h"

#include <fmt/format.h>

#include <cmath>

namespace gpulab::host {

namespace {

// Goes through a text by its numbers, and by its other characters.
class OutputScanner {
public:
    OutputScanner(std::string_view text, const OutputRules& rules) : rest_(text), rules_(rules) {}

    // Empty at the end.
    std::string_view next() {
        while ((unread_ = trim(unread_)).empty() && !rest_.empty()) {
            line_ = rest_.substr(0, rest_.find_first_of("\r\n"));
            const std::size_t ending = rest_.substr(line_.size()).starts_with("\r\n") ? 2 : 1;
            rest_.remove_prefix(std::min(rest_.size(), line_.size() + ending));
            line_ = trim(line_);
            ++line_number_;
            const bool is_ignored =
                std::ranges::any_of(rules_.ignored, [&](const std::string& pattern) {
                    return matches_pattern(pattern, line_);
                });
            unread_ = is_ignored ? "" : line_;
        }
        const std::size_t length = number_length();
        is_number_ = length > 0;
        const std::string_view token = unread_.substr(0, std::max<std::size_t>(length, 1));
        column_ = line_.size() - unread_.size();
        unread_.remove_prefix(token.size());
        return token;
    }

    bool is_at_number() const { return is_number_; }
    std::size_t line_number() const { return line_number_; }
    // The part of the line around the last token.
    std::string excerpt() const {
        constexpr std::size_t before = 20;
        const std::size_t start = column_ - std::min(column_, before);
        return in_quotes((start > 0 ? "..." : "") + clean_text(line_.substr(start, 10 * before)));
    }

private:
    std::size_t digits_from(std::size_t at) const {
        return std::min(unread_.find_first_not_of("0123456789", at), unread_.size());
    }

    std::size_t after_sign(std::size_t at) const {
        return at + (unread_.substr(at, 1).find_first_of("+-") == 0 ? 1 : 0);
    }

    std::size_t number_length() const {
        const std::size_t start = after_sign(0);
        std::size_t end = digits_from(start);
        if (unread_.substr(end).starts_with('.') && digits_from(end + 1) > end + 1) {
            end = digits_from(end + 1);
        }
        if (end > start && unread_.substr(end, 1).find_first_of("eE") == 0 &&
            digits_from(after_sign(end + 1)) > after_sign(end + 1)) {
            end = digits_from(after_sign(end + 1));
        }
        return end > start ? end : 0;
    }

    std::string_view rest_; // the lines after this one
    const OutputRules& rules_;
    std::string_view line_;
    std::string_view unread_; // of this line
    std::size_t line_number_ = 0;
    std::size_t column_ = 0;
    bool is_number_ = false;
};

// A long double holds every 64-bit integer.
bool is_near(std::string_view found, std::string_view expected, const OutputRules& rules) {
    const auto value = [](std::string_view text) {
        return std::strtold(std::string(text).c_str(), nullptr);
    };
    const long double right = value(expected);
    const long double allowed =
        std::max<long double>(rules.absolute, rules.relative * std::abs(right));
    // Neither 0.01 nor the difference between 1.01 and 1 is exact in binary.
    return std::isfinite(right) && std::abs(value(found) - right) <= allowed * (1 + 1e-9L);
}

} // namespace

std::optional<Finding> output_difference(std::string_view found, std::string_view expected,
                                         const OutputRules& rules) {
    if (found == expected) {
        return std::nullopt;
    }
    const bool is_wide = expected.starts_with("\xFF\xFE"); // as PowerShell saves a program's output
    const std::string text = source_text(std::string(expected));
    if ((is_wide ? std::string_view(text) : expected).find('\0') != std::string::npos) {
        return Finding{"wrong_answer",
                       fmt::format("the output differs from byte {} on",
                                   std::ranges::mismatch(found, expected).in1 - found.begin())};
    }
    OutputScanner own(found, rules);
    OutputScanner right(text, rules);
    while (true) {
        const std::string_view token = own.next();
        const std::string_view wanted = right.next();
        if (token.empty() && wanted.empty()) {
            return std::nullopt;
        }
        if (token == wanted ||
            (own.is_at_number() && right.is_at_number() && is_near(token, wanted, rules))) {
            continue;
        }
        return Finding{"wrong_answer",
                       token.empty()
                           ? fmt::format("the output ends before {}", right.excerpt())
                           : fmt::format("line {} of the output is {}, expected {}",
                                         own.line_number(), own.excerpt(),
                                         wanted.empty() ? "nothing more" : right.excerpt())};
    }
}

} // namespace gpulab::host
