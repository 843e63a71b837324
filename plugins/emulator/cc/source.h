// Preprocessed CUDA as tokens, with ways to find things in it and to change them in place.
#pragma once

#include "tokens.h"

#include <map>
#include <stdexcept>

namespace gpulab::emulator {

using Words = std::initializer_list<std::string_view>;

// Its text reads like a compiler's.
struct SourceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class Source {
public:
    // The text must outlive this object.
    explicit Source(std::string_view text) : tokens_(tokenize(text)) {}

    // The tokens from 1 up to here are not empty.
    std::size_t end() const { return tokens_.size() - 1; }
    const Token& operator[](std::size_t at) const { return tokens_[std::min(at, end())]; }

    bool is(std::size_t at, Words words) const;
    bool reads(std::size_t at, Words sequence) const;
    // Whether no space lies between this token and the one before it.
    bool is_joined(std::size_t at) const { return (*this)[at].before.empty(); }

    // The token after this one, or after the brackets that it opens.
    std::size_t after(std::size_t at) const;
    // The token before this one, or the bracket that opens what that token closes.
    std::size_t before(std::size_t at) const;
    // The first of these words from here on, outside brackets.
    std::size_t find(std::size_t at, Words words) const;
    std::size_t statement_start(std::size_t at) const;
    // The > that matches this <, and the reverse.
    std::size_t template_end(std::size_t open) const;
    std::size_t template_start(std::size_t close) const;
    // Where the expression starts that ends before `at`: a name with its scopes, members, template
    // arguments and subscripts, or anything in parentheses.
    std::size_t expression_start(std::size_t at) const;

    // What the token will be written as.
    std::string& text(std::size_t at);
    bool is_edited(std::size_t at) const { return edits_.contains(at); }
    // The tokens as one line.
    std::string joined(std::size_t from, std::size_t to) const;
    // The same, and removes them.
    std::string take(std::size_t from, std::size_t to);
    // The whole text, with every token on its line.
    std::string edited_text() const;

    [[noreturn]] void fail(std::size_t at, std::string_view message) const;

private:
    std::vector<Token> tokens_;
    std::map<std::size_t, std::string> edits_;
};

} // namespace gpulab::emulator
