// What build systems learn by asking nvcc about itself.
#pragma once

#include "options.h"

#include <optional>

namespace gpulab::emulator {

// The answer, if the command line is only a question, such as --version.
std::optional<std::string> answer_question(const Arguments& words);

// What `nvcc -v` says of its toolkit and of how it links, in the form that CMake reads.
std::string describe_toolkit(const Toolchain& toolchain);

} // namespace gpulab::emulator
