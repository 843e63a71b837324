// Finds where a series of times changed for good.
#pragma once

#include <span>
#include <vector>

namespace gpulab::host {

struct Step {
    std::size_t before; // the last point at the old level
    std::size_t after;  // the first at the new one
    double ratio;       // of the new level to the old
    bool is_drift;      // it took all the points between them
};

// The changes beyond the threshold that noise does not explain. `is_exact` says that the times
// have no noise. They must be positive.
std::vector<Step> find_steps(std::span<const double> times, double threshold, bool is_exact);

} // namespace gpulab::host
