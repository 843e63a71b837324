// The words that the debugger understands, which are mostly cuda-gdb's.
#pragma once

#include "debug/session.h"

namespace gpulab::host {

// Prints the answer through the session. Returns false for quit. Throws DebugError.
bool run_debug_command(DebugSession& session, std::string_view line);

// Whether the line starts with one of those words.
bool is_debug_command(std::string_view line);

// Runs `first`, and then each line of the standard input.
void debug_in_terminal(const DebugTarget& target, const std::vector<std::string>& first);

// Serves the Debug Adapter Protocol on the standard streams. `prepare` gets the words that would
// follow `gpulab debug`, and may throw UsageError.
void serve_debug_adapter(
    const std::function<DebugTarget(const std::vector<std::string>&)>& prepare);

} // namespace gpulab::host
