// The options of the commands that compare results with earlier ones.
#pragma once

#include "cli/command_line.h"
#include "results/comparison.h"

#include <filesystem>

namespace gpulab::host {

// --threshold and --any-device.
std::vector<Option> comparison_options();
// Those and --baseline.
std::vector<Option> baseline_options();

// Both throw UsageError.
Baseline read_baseline(const std::string& path, const CommandLine& line);
// Nothing without --baseline.
std::optional<Baseline> read_baseline(const CommandLine& line);

// For --rerun-failed: a line about the regressions of the run in this folder, if it had any.
std::string regressions_remark(const std::filesystem::path& folder);

// The value of --threshold, as a fraction.
double read_threshold(const CommandLine& line);

} // namespace gpulab::host
