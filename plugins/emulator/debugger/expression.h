// Reads an expression of C, with the names that a line of the source can see.
#pragma once

#include "terms.h"

namespace gpulab::emulator::debug {

// Pointers that have no scope, such as a lab's buffers and the arguments of earlier launches.
struct KnownPointer {
    const Type* element;
    std::uint64_t address;
};
using KnownPointers = std::map<std::string, KnownPointer>;

// Innermost first. Those that the position has not passed yet are left out.
std::vector<const Variable*> local_variables(const Position& position);

// `position` is null for host code. As in gdb, a[2]@5 is an array of five from a[2] on, whose count
// is worked out in `context`. Throws BadRequest.
Term parse_expression(const std::string& text, const Position* position, const KnownPointers& known,
                      const Context& context = {});

} // namespace gpulab::emulator::debug
