// Compares what a program printed with what it should have.
#pragma once

#include "model/finding.h"

namespace gpulab::host {

struct OutputRules {
    // A number may be off by the larger of these two.
    double absolute = 0;
    double relative = 0;
    std::vector<std::string> ignored{}; // patterns of whole lines
};

// The first difference. White space does not count, and numbers are compared by their values. If
// `expected` is no text, every byte must be the same.
std::optional<Finding> output_difference(std::string_view found, std::string_view expected,
                                         const OutputRules& rules);

} // namespace gpulab::host
