// Values as text.
#pragma once

#include "terms.h"

namespace gpulab::emulator::debug {

enum class Notation { usual, hexadecimal, brief }; // brief is for the cell of a table

// In the context's first lane. Throws BadRequest.
std::string value_text(const Term& term, const Context& context,
                       Notation notation = Notation::usual);

// What may follow its expression to name one of its parts, such as ".x" or "[3]".
std::vector<std::string> parts_of(const Term& term, const Context& context);

} // namespace gpulab::emulator::debug
