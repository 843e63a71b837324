// One run of a whole program on the emulator, in a folder of its own in the sandbox.
#pragma once

#include "mark/assignment/program.h"

namespace gpulab::host {

struct MarkedRunSettings {
    std::uint64_t seed = 0;
    std::uint64_t order = 0; // of the threads
    std::uint64_t step_limit = 0;
    std::chrono::nanoseconds timeout{}; // for its host code
    bool is_checked = true;
    const GpuFigures* gpu = nullptr; // to estimate its kernels for
};

struct MarkedRun {
    Status status = Status::passed; // whatever its output is
    std::vector<Finding> findings{};
    bool has_ended_well = false; // with 0, and with a report from the emulator
    std::optional<Profile> profile{};
    std::uint64_t steps = 0;
    std::chrono::nanoseconds host_time{};
    std::optional<std::string> output{}; // none if it wrote no such file
    std::string errors{};                // what it printed on stderr
};

// Throws MachineError or Interrupted.
MarkedRun run_marked_program(const std::filesystem::path& program, const ProgramCase& run,
                             const ClassRules& rules, const MarkedRunSettings& settings);

} // namespace gpulab::host
