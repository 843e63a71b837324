// Builds a whole CUDA program for the emulator, and runs it.
#pragma once

#include "model/finding.h"
#include "model/gpu.h"
#include "model/profile.h"

#include <filesystem>

namespace gpulab::host {

struct ProgramBuild {
    std::optional<std::filesystem::path> program; // in the cache; none if the source has errors
    std::string messages;
    bool is_unsupported = false; // it failed on valid CUDA that the emulator lacks
};

struct ProgramSettings {
    std::string checks;              // all, auto or none
    std::optional<GpuFigures> gpu{}; // for a profile, with its counts and estimates
};

// `words` are files and nvcc's flags. Throws UsageError or MachineError.
ProgramBuild build_program(const std::vector<std::string>& words, const ProgramSettings& settings);

Finding build_error(const std::string& messages, bool is_unsupported);

struct ProgramRun {
    int exit_code = 0; // the program's own; 128 + N after signal N
    std::vector<Finding> findings;
    std::uint64_t blocks = 0;
    std::uint64_t checked_blocks = 0;
    std::vector<std::string> kernels; // of the first launches
    std::optional<Profile> profile;
    std::string name; // of the program, for a title
};

// Some programs look for their data beside themselves, so it is named after its first source.
std::string program_name(const std::vector<std::string>& words);

// "exit code 3", or which signal.
std::string exit_text(int exit_code);

// The program gets this process's streams, and prints its findings itself. `arguments` start with
// the name that it is to see as its own. Throws MachineError.
ProgramRun run_program(const std::filesystem::path& program, std::vector<std::string> arguments,
                       const ProgramSettings& settings);

} // namespace gpulab::host
