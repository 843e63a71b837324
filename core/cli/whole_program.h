// What `emulate` and `profile` share: running a program that the command line names.
#pragma once

#include "cli/command_line.h"
#include "emulate/program.h"

namespace gpulab::host {

// --checks and --json.
std::vector<Option> program_options();

// Throws UsageError if --json or --html names one of the operands.
void refuse_to_overwrite_operands(const CommandLine& line);

// Does nothing without --json.
void write_program_json(const CommandLine& line, const ProgramRun& run, bool has_run);

struct ProgramOutcome {
    ExitCode code;
    std::optional<ProgramRun> run{}; // none if it did not build, or the machine failed
};

// Builds the program, runs it and writes --json. With a GPU, it is profiled.
ProgramOutcome run_whole_program(const CommandLine& line,
                                 const std::optional<GpuFigures>& gpu = {});

} // namespace gpulab::host
