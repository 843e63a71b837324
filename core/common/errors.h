// The exit codes, and the errors that end a command with one.
#pragma once

#include <stdexcept>

namespace gpulab::host {

enum class ExitCode { passed = 0, failed = 1, usage = 2, no_verdict = 3 };

// A bad command line, session or results file. May hold several mistakes, one a line.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The machine, its GPU, its disk or its scheduler failed.
struct MachineError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The machine spoilt one case or one file, which gets no result. The others can go on.
struct JobFault : MachineError {
    using MachineError::MachineError;
};

} // namespace gpulab::host
