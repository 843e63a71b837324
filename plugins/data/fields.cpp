#include <gpulab/fields.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace gpulab {

namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view minus_sign = "\xE2\x88\x92";

template <class Number>
std::optional<Number> parse_all(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        return std::nullopt;
    }
    return number;
}

// The number as std::from_chars wants it.
std::string respelt(std::string_view field) {
    std::string text = lower_case(field);
    if (text.starts_with(minus_sign)) {
        text.replace(0, minus_sign.size(), 1, '-');
    } else if (text.starts_with('+') && !text.starts_with("+-")) {
        text.erase(0, 1);
    }
    const std::size_t exponent = text.find_first_of("de+-", 1);
    if (exponent == std::string::npos) {
        return text;
    }
    if (text[exponent] == 'd' || text[exponent] == 'e') {
        text[exponent] = 'e';
    } else if (text.find('.') < exponent && text.size() - exponent == 4) {
        text.insert(exponent, 1, 'e'); // Fortran drops the letter before a three-digit exponent
    }
    return text;
}

std::size_t blank_length(std::string_view edge, char outermost) {
    if (outermost == ' ' || outermost == '\t') {
        return 1;
    }
    return edge == no_break_space ? no_break_space.size() : 0;
}

} // namespace

std::optional<double> to_real(std::string_view field) {
    std::optional<double> number = parse_all<double>(field);
    if (!number) {
        number = parse_all<double>(respelt(field));
    }
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::uint64_t> to_whole(std::string_view field) {
    if (const auto exact = parse_all<std::uint64_t>(field)) {
        return exact;
    }
    const std::optional<double> real = to_real(field);
    if (!real || *real < 0 || *real >= 0x1p53 || *real != std::floor(*real)) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(*real);
}

bool is_spreadsheet_error(std::string_view field) {
    constexpr std::array errors{"#N/A",   "#VALUE!", "#DIV/0!", "#REF!", "#NUM!",
                                "#NAME?", "#NULL!",  "#SPILL!", "#CALC!"};
    return field.starts_with('#') &&
           std::ranges::any_of(errors, [&](const char* error) { return field.starts_with(error); });
}

std::string_view trimmed(std::string_view field) {
    for (std::size_t blank = 1; blank > 0 && !field.empty();) {
        blank = blank_length(field.substr(0, 2), field.front());
        field.remove_prefix(blank);
    }
    for (std::size_t blank = 1; blank > 0 && field.size() > 1;) {
        blank = blank_length(field.substr(field.size() - 2), field.back());
        field.remove_suffix(blank);
    }
    return field;
}

std::string lower_case(std::string_view field) {
    std::string lower(field);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::string in_quotes(std::string_view field) {
    constexpr std::size_t longest = 60;
    std::string quoted(1, '\'');
    return quoted.append(field.substr(0, longest)).append(field.size() > longest ? "...'" : "'");
}

} // namespace gpulab
