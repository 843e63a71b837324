#include "source.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::emulator {
namespace {

// 1 for a bracket that opens, and -1 for one that closes.
int nesting(const Token& token) {
    const char c = token.text.size() == 1 ? token.text[0] : ' ';
    return (c == '(' || c == '[' || c == '{' ? 1 : 0) - (c == ')' || c == ']' || c == '}' ? 1 : 0);
}

} // namespace

bool Source::is(std::size_t at, Words words) const {
    return std::ranges::find(words, (*this)[at].text) != words.end();
}

bool Source::reads(std::size_t at, Words sequence) const {
    return at + sequence.size() <= end() &&
           std::equal(sequence.begin(), sequence.end(), &tokens_[at]);
}

std::size_t Source::after(std::size_t at) const {
    for (int depth = 0; at < end();) {
        depth += nesting(tokens_[at++]);
        if (depth <= 0) {
            break;
        }
    }
    return at;
}

std::size_t Source::before(std::size_t at) const {
    for (int depth = 0; at > 0;) {
        depth -= nesting(tokens_[--at]);
        if (depth <= 0) {
            break;
        }
    }
    return at;
}

std::size_t Source::find(std::size_t at, Words words) const {
    while (at < end() && !is(at, words)) {
        at = after(at);
    }
    return at;
}

std::size_t Source::statement_start(std::size_t at) const {
    while (at > 1 && !is(at - 1, {";", "{", "}"})) {
        --at;
    }
    return at;
}

std::size_t Source::template_end(std::size_t open) const {
    std::size_t at = open;
    for (int depth = 1; depth > 0 && at < end() && tokens_[at] != ";";) {
        at = after(at);
        depth += (tokens_[at] == "<" ? 1 : 0) - (tokens_[at] == ">" ? 1 : 0);
    }
    return at;
}

std::size_t Source::template_start(std::size_t close) const {
    std::size_t at = close;
    for (int depth = 1; depth > 0 && at > 0;) {
        at = before(at);
        depth += (tokens_[at] == ">" ? 1 : 0) - (tokens_[at] == "<" ? 1 : 0);
    }
    return at;
}

std::size_t Source::expression_start(std::size_t at) const {
    while (at > 1) {
        const Token& previous = tokens_[at - 1];
        const bool has_name = tokens_[at].is_word();
        if (has_name ? is(at - 1, {"::", ".", "->", "template"})
                     : previous.is_word() && !is(at - 1, {"else", "do", "return"})) {
            --at;
        } else if (!has_name && previous == ">") {
            at = template_start(at - 1);
        } else if (!has_name && (previous == "]" || (previous == ")" && !is(at, {"(", "::"})))) {
            at = before(at);
        } else {
            break;
        }
    }
    return at;
}

std::string& Source::text(std::size_t at) {
    return edits_.try_emplace(at, (*this)[at].text).first->second;
}

std::string Source::joined(std::size_t from, std::size_t to) const {
    std::string line;
    for (std::size_t at = from; at < to; ++at) {
        line.append(is_joined(at) || at == from ? "" : " ")
            .append(is_edited(at) ? edits_.at(at) : tokens_[at].text);
    }
    return line;
}

std::string Source::take(std::size_t from, std::size_t to) {
    std::string taken = joined(from, to);
    for (std::size_t at = from; at < to; ++at) {
        text(at).clear();
    }
    return taken;
}

std::string Source::edited_text() const {
    std::string result;
    auto edit = edits_.begin();
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
        const bool is_changed = edit != edits_.end() && edit->first == at;
        result.append(tokens_[at].before).append(is_changed ? (edit++)->second : tokens_[at].text);
    }
    return result;
}

void Source::fail(std::size_t at, std::string_view message) const {
    throw SourceError(fmt::format("{}:{}: error: {}", (*this)[at].file, (*this)[at].line, message));
}

} // namespace gpulab::emulator
