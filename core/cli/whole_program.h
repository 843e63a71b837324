// What `emulate`, `profile` and `debug` share: running a program that the command line names.
#pragma once

#include "cli/command_line.h"
#include "emulate/program.h"

namespace gpulab::host {

// The operands before any "--". Throws UsageError.
std::vector<std::string> compiler_words(const CommandLine& line, std::string_view command);

// Whether the first operand is LAB/EXERCISE, and not a file or a flag.
bool names_exercise(const CommandLine& line);

// Makes an option of each -D among the operands, and returns the others.
std::vector<std::string> take_definitions(CommandLine& line);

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
