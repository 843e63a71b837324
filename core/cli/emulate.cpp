#include "cli/commands.h"
#include "cli/whole_program.h"

namespace gpulab::host {

Command emulate_command() {
    return {"emulate",
            "FILE... [NVCC FLAGS] [-- ARGUMENTS]",
            "Build a CUDA program for the emulator, run it, and explain its mistakes",
            program_options(),
            [](const CommandLine& line) { return run_whole_program(line).code; },
            true};
}

} // namespace gpulab::host
