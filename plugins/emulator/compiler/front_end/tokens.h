// Splits source text into tokens, for `gpulab mark` to compare. Nothing is included or expanded.
#pragma once

#include <string>

namespace gpulab::emulator {

// A zero byte ends each of the texts. Each token gives a line: `name`, `keyword`, `literal` or
// `symbol`, a space, and its spelling, which a literal lacks. A directive ends with the symbol `;`,
// and a text with an empty line.
std::string list_tokens(const std::string& texts);

} // namespace gpulab::emulator
