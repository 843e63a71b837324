// Decides whether two sets of samples show a change in speed.
#pragma once

#include "model/result.h"

namespace gpulab::host {

enum class Speed { same, slower, faster, too_noisy };

// `same` if the medians are within `threshold` (0.05 is 5%) of each other. Beyond it, `too_noisy`
// unless the samples show that the change itself is beyond it. docs/comparing.md gives the rule.
Speed compare_times(const Time& before, const Time& after, double threshold);

} // namespace gpulab::host
