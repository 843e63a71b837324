#include "session/yaml_source.h"

#include <byte_order_mark.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace gpulab::host {
namespace {

// The first quote before `end` that starts a value and has no partner on its line.
std::optional<std::size_t> find_open_quote(std::string_view text, std::size_t end) {
    char previous = '\n'; // the last character that is not a space
    for (std::size_t at = 0; at < end; ++at) {
        const bool starts_value =
            std::string_view("\n:-[{,").find(previous) != std::string_view::npos;
        if (text[at] == '#') {
            at = text.find('\n', at);
        } else if (starts_value && (text[at] == '"' || text[at] == '\'')) {
            const std::size_t partner = text.find_first_of(std::string{text[at], '\n'}, at + 1);
            if (text[partner] == '\n') {
                return at;
            }
            at = partner;
        }
        previous = text[at] == ' ' ? previous : text[at];
    }
    return std::nullopt;
}

// YAML allows tabs on a line that is blank or a comment, but yaml-cpp takes them for indentation.
void untab_blank_lines(std::string& text) {
    for (std::size_t start = 0; start + 1 < text.size(); start = text.find('\n', start) + 1) {
        const std::size_t end = text.find_first_not_of(" \t", start);
        if (text[end] == '\n' || text[end] == '#') {
            text.replace(start, end - start, end - start, ' ');
        }
    }
}

} // namespace

YamlSource::YamlSource(std::string_view bytes, const Place& whole) {
    bytes = without_byte_order_mark(bytes);
    Place next{whole.source, 1, 1};
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (bytes.substr(i, 2) == "\r\n") {
            continue;
        }
        text_ += bytes[i] == '\r' ? '\n' : bytes[i];
        places_.push_back(next);
        if (text_.back() == '\n') {
            next = {whole.source, next.line + 1, 1};
        } else if ((static_cast<unsigned char>(bytes[i]) & 0xC0) != 0x80) {
            ++next.column;
        }
    }
    places_.push_back(next);
    // yaml-cpp notices an unclosed quote only if the text ends in the middle of a line.
    text_ += "\n#";
    untab_blank_lines(text_);
}

std::size_t YamlSource::within_file(int offset) const {
    return std::min<std::size_t>(std::max(offset, 0), places_.size() - 1);
}

Place YamlSource::place(int offset) const {
    return places_[within_file(offset)];
}

SyntaxError YamlSource::explain(int offset, std::string_view cause) const {
    const std::size_t at = within_file(offset);
    if (const auto quote = find_open_quote(text_, at)) {
        return {places_[*quote], "this quote is never closed"};
    }
    if (const std::size_t space = text_.find("\u00A0"); space < at) {
        return {places_[space],
                "this is a no-break space, as pasted from a web page; type a plain one"};
    }
    const std::size_t line_start = at == 0 ? 0 : text_.rfind('\n', at - 1) + 1;
    const std::size_t indent_end = text_.find_first_not_of(' ', line_start);
    if (text_[indent_end] == '\t') {
        return {places_[indent_end], "YAML does not allow a tab as indentation; use spaces"};
    }
    const bool is_wildcard = text_[at] == '*' || text_[at] == '?';
    return {places_[at], fmt::format("this is not valid YAML: {}{}", cause,
                                     is_wildcard ? "; if this is a glob, put it in quotes" : "")};
}

} // namespace gpulab::host
