// What can be debugged: a whole program, or one case of an exercise.
#pragma once

#include "check/suite.h"
#include "debug/debuggee.h"

namespace gpulab::host {

// These build it with -G, and throw UsageError if it has errors.

// `words` are source files and nvcc's flags, or else a program that was built already.
DebugTarget program_target(std::vector<std::string> words, std::span<const std::string> arguments,
                           bool is_checked);
// Unless the suite has only one case, it takes the first that fails, in the order of threads in
// which it fails.
DebugTarget exercise_target(Suite suite, const std::filesystem::path& file,
                            std::optional<std::uint64_t> order, bool is_checked);

} // namespace gpulab::host
