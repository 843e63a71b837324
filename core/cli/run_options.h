// The options of `run`, which other commands share.
#pragma once

#include "cli/command_line.h"
#include "run/options.h"

namespace gpulab::host {

Option plugin_path_option();
Option gpu_option();

std::vector<Option> run_options();

// Turns each lab's folder among the operands into a --plugin-path. If nothing else says what to
// run, adds its session.yaml, or else its lab.
CommandLine with_lab_folders(CommandLine line);

// A rerun, or a resumed run that names no session, takes what it leaves unsaid from the journal.
CommandLine with_earlier_arguments(CommandLine line);

// Reads whichever of them the line has, and its operands as session files. Throws UsageError.
RunOptions read_run_options(const CommandLine& line);

// A whole number from 1 to `most`. Throws UsageError.
std::optional<std::size_t> read_count(const CommandLine& line, std::string_view name,
                                      std::size_t most);
std::optional<std::chrono::milliseconds> read_duration(const CommandLine& line,
                                                       std::string_view name);

} // namespace gpulab::host
