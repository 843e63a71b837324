// Decides whether two sets of samples show a change in speed.
#pragma once

#include "model/result.h"

namespace gpulab::host {

enum class Speed { same, slower, faster, too_noisy };

// `same` if the medians are within `threshold` (0.05 is 5%) of each other, or closer than two runs
// can be told apart. Otherwise `too_noisy`, unless the samples show that the change itself is
// beyond the threshold. docs/for-engineers.md gives the rule.
Speed compare_times(const Time& before, const Time& after, double threshold,
                    Role role = Role::ours);

} // namespace gpulab::host
