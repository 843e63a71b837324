// Picks a compiler's errors about the source code out of all that it printed.
#pragma once

#include "model/finding.h"

#include <optional>
#include <string>

namespace gpulab::host {

// The first line that is an error about the code. Nothing if there is none, as when the compiler
// was killed, or if the compiler met a fault of the machine, such as a full disk.
std::optional<std::string> first_source_error(const std::string& messages);

// One such line, with its place if it names one.
Finding compiler_finding(const std::string& line);

} // namespace gpulab::host
