// Counts repeat exactly, so any rise beyond the threshold is real.
#pragma once

#include "model/profile.h"

namespace gpulab::host {

struct CountChanges {
    // "global load sectors 2,048 -> 16,384 (+700%), most at add.cu:7". Empty if there is none.
    std::string rises;
    std::string falls;
};

// Compares sectors, wavefronts and atomics.
CountChanges compare_counts(const Profile& before, const Profile& after, double threshold);

} // namespace gpulab::host
