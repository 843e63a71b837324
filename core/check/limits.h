// What an exercise demands of a solution's counts, beyond the right answers.
#pragma once

#include "model/finding.h"
#include "model/profile.h"

namespace gpulab::host {

// The first that the counts break. A rule is a ready-made set of limits that a plugin names.
// Throws MachineError for a rule or a count that this release lacks.
std::optional<Finding> broken_limit(std::span<const std::string> rules,
                                    std::span<const Limit> limits, const Profile& profile);

inline bool is_broken_limit(const Finding& finding) {
    return finding.kind == "limit";
}

} // namespace gpulab::host
