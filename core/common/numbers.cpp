#include "common/numbers.h"

#include "common/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace gpulab::host {
namespace {

constexpr WideInt smallest_integer = std::numeric_limits<std::int64_t>::min();
constexpr WideInt largest_integer = std::numeric_limits<std::uint64_t>::max();

// Reads sums of products of powers, in exact arithmetic. Any fault leaves `valid_` false.
class IntegerReader {
public:
    explicit IntegerReader(std::string_view text) : rest_(text) {}

    std::optional<WideInt> read() {
        const WideInt value = sum();
        return valid_ && rest_.empty() ? std::optional(value) : std::nullopt;
    }

private:
    // Room for 2^64 on the way to 2^64-1, and far enough from 2^127 for sums not to overflow.
    static constexpr WideInt ceiling = WideInt{1} << 100;

    WideInt sum() {
        WideInt total = 0;
        bool negative = take('-');
        if (!negative) {
            take('+');
        }
        while (valid_) {
            total += negative ? -product() : product();
            valid_ = valid_ && total >= -ceiling && total <= ceiling;
            negative = take_operator('-');
            if (!negative && !take_operator('+')) {
                break;
            }
        }
        return total;
    }

    WideInt product() {
        WideInt value = power();
        while (take_operator('*')) {
            value = times(value, power());
        }
        return value;
    }

    WideInt power() {
        const WideInt base = literal();
        return take_operator('^') ? scaled(1, base, literal()) : base;
    }

    WideInt literal() {
        WideInt value = 0;
        if (rest_.starts_with("0x") || rest_.starts_with("0X")) {
            rest_.remove_prefix(2);
            digits(16, value);
            return value;
        }
        digits(10, value);
        WideInt exponent = take('.') ? -digits(10, value) : 0;
        if (take('e') || take('E')) {
            const bool negative = !take('+') && take('-');
            WideInt written = 0;
            digits(10, written);
            exponent += negative ? -written : written;
        }
        for (; exponent < 0 && value != 0; ++exponent, value /= 10) {
            valid_ = valid_ && value % 10 == 0;
        }
        return value == 0 ? 0 : scaled(value, 10, exponent);
    }

    // Appends one digit or more to `value`, and returns how many there were.
    int digits(int base, WideInt& value) {
        int count = 0;
        do {
            int digit = 0;
            const int before = count;
            while (!rest_.empty() &&
                   std::from_chars(&rest_.front(), &rest_.front() + 1, digit, base).ec ==
                       std::errc{}) {
                value = times(value, base) + digit;
                rest_.remove_prefix(1);
                ++count;
            }
            valid_ = valid_ && count > before;
        } while (take('_'));
        return count;
    }

    WideInt scaled(WideInt value, WideInt base, WideInt exponent) {
        // Only 0 and 1 stay below the ceiling for longer, and they no longer change.
        for (WideInt i = 0; i < std::min<WideInt>(exponent, 128); ++i) {
            value = times(value, base);
        }
        return value;
    }

    WideInt times(WideInt a, WideInt b) {
        WideInt result = 0;
        valid_ = valid_ && !__builtin_mul_overflow(a, b, &result) && result <= ceiling;
        return valid_ ? result : 0;
    }

    bool take(char wanted) {
        const bool found = rest_.starts_with(wanted);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    bool take_operator(char wanted) {
        const std::string_view ahead = trim(rest_);
        if (!ahead.starts_with(wanted)) {
            return false;
        }
        rest_ = trim(ahead.substr(1));
        return true;
    }

    std::string_view rest_;
    bool valid_ = true;
};

std::optional<double> parse_decimal(std::string_view text) {
    std::string plain(text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
    std::erase(plain, '_');
    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    const bool whole = error == std::errc{} && end == plain.data() + plain.size();
    return whole ? std::optional(value) : std::nullopt;
}

// YAML 1.1 and Python write 1_000.5; an underscore anywhere but between digits is a slip.
bool underscores_join_digits(std::string_view text) {
    const auto is_digit = [&](std::size_t i) {
        return i < text.size() && text[i] >= '0' && text[i] <= '9';
    };
    for (auto at = text.find('_'); at != std::string_view::npos; at = text.find('_', at + 1)) {
        if (!is_digit(at - 1) || !is_digit(at + 1)) {
            return false;
        }
    }
    return true;
}

std::optional<double> parse_real_power(std::string_view text) {
    const auto caret = text.find('^');
    if (caret == std::string_view::npos) {
        return std::nullopt;
    }
    const auto base = parse_decimal(trim(text.substr(0, caret)));
    const auto exponent = parse_decimal(trim(text.substr(caret + 1)));
    if (!base || !exponent || !std::isfinite(*base) || !std::isfinite(*exponent)) {
        return std::nullopt;
    }
    return std::copysign(std::pow(std::abs(*base), *exponent), *base);
}

struct Unit {
    std::string_view name;
    std::uint64_t size;
};

// The number before one of the units, and that unit's size. A longer name must come first.
std::pair<std::string_view, std::uint64_t> split_unit(std::string_view text,
                                                      std::span<const Unit> units) {
    text = trim(text);
    for (const Unit& unit : units) {
        const auto length = text.size() - std::min(text.size(), unit.name.size());
        if (same_name(text.substr(length), unit.name)) {
            return {text.substr(0, length), unit.size};
        }
    }
    return {text, 1};
}

} // namespace

std::optional<WideInt> parse_integer(std::string_view text) {
    const auto value = IntegerReader(trim(text)).read();
    return value && *value >= smallest_integer && *value <= largest_integer ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
    const auto value = parse_integer(text);
    return value && *value >= 0 ? std::optional(static_cast<std::uint64_t>(*value)) : std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
    text = trim(text);
    if (const auto integer = parse_integer(text)) {
        return static_cast<double>(*integer);
    }
    if (!underscores_join_digits(text)) {
        return std::nullopt;
    }
    auto value = parse_decimal(text);
    value = value ? value : parse_real_power(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text) {
    const std::string word = lower_case(trim(text));
    if (word == "true" || word == "yes" || word == "on") {
        return true;
    }
    if (word == "false" || word == "no" || word == "off") {
        return false;
    }
    return std::nullopt;
}

std::optional<std::chrono::milliseconds> parse_duration(std::string_view text) {
    constexpr std::array<Unit, 6> units{
        {{"ms", 1}, {"s", 1000}, {"min", 60'000}, {"m", 60'000}, {"h", 3'600'000}, {"", 1000}}};
    constexpr double year_ms = 365 * 24 * 3.6e6;
    const auto [number, unit] = split_unit(text, units);
    const double ms = parse_real(number).value_or(0) * static_cast<double>(unit);
    if (ms < 1 || ms > year_ms) {
        return std::nullopt;
    }
    return std::chrono::milliseconds(std::llround(ms));
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
    constexpr std::array<Unit, 9> units{{{"KiB", 1ULL << 10},
                                         {"MiB", 1ULL << 20},
                                         {"GiB", 1ULL << 30},
                                         {"TiB", 1ULL << 40},
                                         {"kB", 1'000},
                                         {"MB", 1'000'000},
                                         {"GB", 1'000'000'000},
                                         {"TB", 1'000'000'000'000},
                                         {"B", 1}}};
    if (const auto plain = parse_unsigned(text)) {
        return plain;
    }
    const auto [number, unit] = split_unit(text, units);
    const double bytes = parse_real(number).value_or(-1) * static_cast<double>(unit);
    if (bytes < 0 || bytes >= 0x1p64) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(std::round(bytes));
}

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number)
                         : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string format_bytes(std::uint64_t bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    while (amount >= 1024) {
        amount /= 1024;
        ++unit;
    }
    return fmt::format("{:g} {}", std::round(amount * 10) / 10, units.at(unit));
}

Scalar integer_scalar(WideInt value) {
    return value < 0 ? Scalar(static_cast<std::int64_t>(value))
                     : Scalar(static_cast<std::uint64_t>(value));
}

std::optional<WideInt> as_integer(const Scalar& value) {
    if (const auto* natural = std::get_if<std::uint64_t>(&value)) {
        return *natural;
    }
    if (const auto* negative = std::get_if<std::int64_t>(&value)) {
        return *negative;
    }
    return std::nullopt;
}

std::optional<double> as_real(const Scalar& value) {
    if (const auto integer = as_integer(value)) {
        return static_cast<double>(*integer);
    }
    const auto* real = std::get_if<double>(&value);
    return real ? std::optional(*real) : std::nullopt;
}

} // namespace gpulab::host
