// A comparison as the terminal shows it.
#pragma once

#include "results/comparison.h"

namespace gpulab::host {

// Changes in the environment, then the cases that changed with regressions first, then the verdict.
std::string comparison_view(const Comparison& comparison);

// "1.20 ms -> 1.32 ms (+10.0%)", or what else changed.
std::string describe(const CaseChange& change);

// A short summary for a pull request.
std::string comparison_markdown(const Comparison& comparison, std::string_view old_label,
                                std::string_view new_label);

} // namespace gpulab::host
