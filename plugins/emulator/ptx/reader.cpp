#include "reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace gpulab::ptx {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_in_word(char letter) {
    return is_digit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_' ||
           letter == '$' || letter == '%' || letter == '.';
}

std::size_t word_length(std::string_view text) {
    const bool is_decimal =
        is_digit(text[0]) && (text.size() < 2 || text[0] != '0' || text[1] < 'A');
    std::size_t end = 0;
    while (end < text.size()) {
        const bool is_exponent = is_decimal && end > 0 && (text[end - 1] | 32) == 'e' &&
                                 (text[end] == '-' || text[end] == '+');
        if (end > 0 && text.substr(end, 2) == "::") {
            end += 2;
        } else if (is_in_word(text[end]) || is_exponent) {
            ++end;
        } else {
            break;
        }
    }
    return std::max<std::size_t>(end, 1);
}

template <class Number, class... Base>
bool read_all(std::string_view digits, Number& number, Base... base) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base...);
    return error == std::errc() && end == digits.end();
}

} // namespace

std::optional<Type> type_named(std::string_view word) {
    using enum Type::Kind;
    const unsigned parts = word.ends_with("x2") ? 2 : 1;
    word.remove_suffix(parts == 2 ? 2 : 0);
    constexpr std::pair<std::string_view, Type> whole_words[] = {{"pred", {pred, 1}},
                                                                 {"bf16", {bfloat, 16}},
                                                                 {"tf32", {tf32, 32}},
                                                                 {"e4m3", {e4m3, 8}},
                                                                 {"e5m2", {e5m2, 8}}};
    for (const auto& [name, type] : whole_words) {
        if (word == name) {
            return Type{type.kind, type.bits, parts};
        }
    }
    const std::size_t letter = word.empty() ? word.npos : std::string_view("busf").find(word[0]);
    unsigned size = 0;
    if (letter == word.npos || !read_all(word.substr(1), size) || !std::has_single_bit(size) ||
        size < 8 || size > 128) {
        return std::nullopt;
    }
    return Type{static_cast<Type::Kind>(letter), size, parts};
}

std::optional<Space> space_named(std::string_view word) {
    constexpr std::string_view names[] = {"global", "shared", "const", "local", "param"};
    const auto* found = std::ranges::find(names, word.substr(0, word.find("::")));
    return found == std::end(names) ? std::nullopt
                                    : std::optional(static_cast<Space>(found - names + 1));
}

void Reader::skip_blanks() {
    for (;;) {
        while (!rest_.empty() && static_cast<unsigned char>(rest_[0]) <= ' ') {
            rest_.remove_prefix(1);
        }
        if (!rest_.starts_with("//") && !rest_.starts_with("/*")) {
            return;
        }
        const std::string_view ending = rest_[1] == '/' ? "\n" : "*/";
        const std::size_t end = rest_.find(ending, 2);
        rest_.remove_prefix(end == rest_.npos ? rest_.size() : end + ending.size());
    }
}

std::string_view Reader::take() {
    skip_blanks();
    std::size_t length = rest_.empty() ? 0 : word_length(rest_);
    if (rest_.starts_with('"')) {
        while (length < rest_.size() && rest_[length] != '"') {
            length += rest_[length] == '\\' ? 2 : 1;
        }
        ++length;
    }
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(word.size());
    return std::exchange(next_, word);
}

bool Reader::accept(std::string_view word) {
    return next_ == word && !take().empty();
}

void Reader::expect(std::string_view word) {
    if (!accept(word)) {
        fail("'" + std::string(word) + "'");
    }
}

void Reader::fail(const std::string& wanted) const {
    throw SyntaxError("'" + std::string(next_.substr(0, 80)) + "' stands where " + wanted +
                      " should");
}

bool Reader::is_at_number() const {
    return !next_.empty() && (is_digit(next_[0]) || next_ == "-");
}

Operand Reader::number() {
    const bool is_negative = accept("-");
    std::string_view digits = next_;
    const char form =
        digits.size() > 2 && digits[0] == '0' ? static_cast<char>(digits[1] | 32) : '\0';
    Operand number{Operand::Kind::integer};
    std::uint64_t bits = 0;
    bool is_read = false;
    if (form == 'f' || form == 'd') {
        number.kind = form == 'f' ? Operand::Kind::real32 : Operand::Kind::real;
        is_read = read_all(digits.substr(2), bits, 16);
        bits ^= is_negative ? 1ULL << (form == 'f' ? 31 : 63) : 0;
    } else if (form != 'x' && digits.find_first_of(".eE") != digits.npos) {
        double real = 0;
        number.kind = Operand::Kind::real;
        is_read = read_all(digits, real);
        bits = std::bit_cast<std::uint64_t>(is_negative ? -real : real);
    } else {
        digits.remove_suffix(digits.ends_with('U') ? 1 : 0);
        is_read = form == 'x' || form == 'b'
                      ? read_all(digits.substr(2), bits, form == 'x' ? 16 : 2)
                      : read_all(digits, bits, digits.starts_with('0') ? 8 : 10);
        bits = is_negative ? 0 - bits : bits;
    }
    if (!is_read) {
        fail("a number");
    }
    take();
    number.value = static_cast<std::int64_t>(bits);
    return number;
}

std::int64_t Reader::integer() {
    const Operand read = number();
    if (read.kind != Operand::Kind::integer) {
        fail("what follows an integer");
    }
    return read.value;
}

std::uint64_t Reader::count() {
    const auto value = static_cast<std::uint64_t>(integer());
    if (value >> 32 != 0) {
        throw SyntaxError("a size is " + std::to_string(value) + ", and must be below 2^32");
    }
    return value;
}

std::string_view Reader::name() {
    if (next_.empty() || !is_in_word(next_[0]) || is_digit(next_[0]) || next_[0] == '.') {
        fail("a name");
    }
    return next_.starts_with("%%") ? take().substr(1) : take(); // as an asm with no operands has it
}

std::string Reader::string() {
    if (next_.size() < 2 || !next_.starts_with('"')) {
        fail("a string");
    }
    const std::string_view quoted = take();
    std::string text;
    for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
        unsigned octal = 0;
        const bool is_escape = quoted[at] == '\\';
        at += is_escape ? 1 : 0;
        if (is_escape && read_all(quoted.substr(at, 3), octal, 8)) {
            text += static_cast<char>(octal);
            at += 2;
        } else {
            text += quoted[at];
        }
    }
    return text;
}

void Reader::skip_line() {
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    take();
}

std::string_view Reader::skip_statement(std::string_view start) {
    while (!next_.empty() && next_ != ";") {
        take();
    }
    return {start.begin(), take().begin()};
}

std::string_view Reader::skip_braces(std::string_view start) {
    expect("{");
    for (int depth = 1;; take()) {
        depth += next_ == "{" ? 1 : next_ == "}" ? -1 : 0;
        if (next_.empty()) {
            fail("'}'");
        }
        if (depth == 0) {
            return {start.begin(), take().end()};
        }
    }
}

Variable Reader::variable(Space space) {
    Variable variable{.space = space};
    std::uint64_t vector = 1;
    while (next_.starts_with('.')) {
        const std::string_view word = take().substr(1);
        if (const std::optional<Type> type = type_named(word)) {
            variable.bytes = vector * type->bytes();
        } else if (word == "align") {
            // After .ptr it is that of what is pointed to.
            const std::uint64_t alignment = std::bit_ceil(count());
            variable.alignment = variable.is_pointer ? 1 : alignment;
        } else if (word == "v2" || word == "v4") {
            vector = word[1] - '0';
        }
        variable.is_pointer |= word.starts_with("ptr");
    }
    if (variable.bytes == 0) {
        fail("a type");
    }
    variable.alignment = std::max(variable.alignment, variable.bytes);
    variable.element_bytes = variable.bytes;
    variable.name = name();
    for (; accept("["); expect("]")) {
        variable.bytes *= next_ == "]" ? 0 : count();
        if (variable.bytes >> 32 != 0) {
            throw SyntaxError("the variable " + std::string(variable.name) + " has 4 GiB or more");
        }
    }
    return variable;
}

} // namespace gpulab::ptx
