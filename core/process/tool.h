// Finds and runs other people's programs, such as compilers.
#pragma once

#include "process/child.h"

namespace gpulab::host {

// Empty if it is unset.
std::string environment_variable(const char* name);

// A name with a slash is a path. Any other is looked for in PATH.
std::optional<std::string> find_program(const std::string& name);
// Also looks where the CUDA Toolkit usually is.
std::optional<std::string> find_cuda_program(const std::string& name);

struct ToolRun {
    Ending ending;
    std::string output; // stdout and stderr together, up to `output_limit` bytes

    bool succeeded() const { return ending.kind == Ending::Kind::exited && ending.code == 0; }
};

// Runs it in the C locale. Past the limit, kills the program and all that it started. Throws
// MachineError or Interrupted.
ToolRun run_tool(std::vector<std::string> command, std::chrono::milliseconds limit,
                 Confinement confinement = {});

} // namespace gpulab::host
