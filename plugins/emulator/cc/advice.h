// Explains errors that come from CUDA which the emulator does not have.
#pragma once

#include <string>

namespace gpulab::emulator {

// The compiler's output as the user should see it. If a whole part of CUDA is missing, that is one
// line in place of the pages of errors that follow from it.
std::string explain_errors(const std::string& compiler_output);

// A toolkit on the compiler's own search path has headers for more than the emulator has. Throws
// SourceError if the preprocessed text includes one.
void refuse_missing_libraries(std::string_view text);

} // namespace gpulab::emulator
