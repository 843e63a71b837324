// Cuts PTX into words, numbers and signs.
#pragma once

#include "program.h"

namespace gpulab::ptx {

class Reader {
public:
    explicit Reader(std::string_view text) : rest_(text) { take(); }

    // Empty at the end. A word keeps its dots, so "ld.global.f32" is one.
    std::string_view next() const { return next_; }
    std::string_view take();
    bool accept(std::string_view word);
    void expect(std::string_view word);
    [[noreturn]] void fail(const std::string& wanted) const;

    bool is_at_number() const;
    // An integer or a real, with its sign.
    Operand number();
    std::int64_t integer();
    // A size, an alignment or the like: small enough that products of two do not overflow.
    std::uint64_t count();
    std::string_view name();
    std::string string();

    void skip_line();
    // These return the text from `start`, an earlier word, to the end of what they skip.
    std::string_view skip_statement(std::string_view start);
    std::string_view skip_braces(std::string_view start);

    // After the space, as in ".align 4 .b8 name[16]". Its initial value is left to read.
    Variable variable(Space space);

private:
    void skip_blanks();

    std::string_view rest_;
    std::string_view next_;
};

} // namespace gpulab::ptx
