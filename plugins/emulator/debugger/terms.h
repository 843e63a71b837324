// The parts of an expression, each of which is worked out for a whole warp at once. So a condition
// on a breakpoint costs about as much as an instruction of the kernel.
#pragma once

#include "threads.h"

#include <functional>

namespace gpulab::emulator::debug {

// An integer is extended to 64 bits, and any float is the bits of a double.
using Column = std::array<std::uint64_t, hardware::warp_size>;

struct Context {
    const Warp* warp = nullptr; // null for host code
    std::uint32_t variables = 0;
    Lanes lanes = 1;

    Thread thread(unsigned lane) const {
        return warp != nullptr ? Thread{&warp->block, warp->thread(lane)} : Thread();
    }
};

// All functions here throw BadRequest, and so may `get`.
struct Term {
    const Type* type;
    std::function<void(const Context&, Column&)> get;
    bool is_place = false;                 // `get` then gives its address
    std::optional<std::uint32_t> offset{}; // in the block of variables, if it is there
    std::optional<std::uint64_t> known{};  // the value, if it is a constant
    // A quicker way to `where_true`, which the commonest conditions have.
    std::function<Lanes(const Context&)> test{};

    std::uint64_t in_first_lane(const Context& context) const;
    // The lanes in which it is not zero. It must have been loaded.
    Lanes where_true(const Context& context) const;
};

// "int", "unsigned long" and so on; null for any other name.
const Type* number_type(std::string_view name);
// As a Column holds it.
std::uint64_t widened(const Type& type, std::uint64_t bits);

Term constant(const Type* type, std::uint64_t value);
Term variable_term(const Variable& variable);
// threadIdx and its kin.
std::optional<Term> built_in(std::string_view name);

// The value of a place. An array gives a pointer to its start.
Term loaded(Term term);
Term converted(Term term, const Type* type);
Term member(Term whole, const std::string& name);
Term unary(char operation, Term term);
Term binary(std::string_view operation, Term left, Term right);
Term either(Term condition, Term yes, Term no);

} // namespace gpulab::emulator::debug
