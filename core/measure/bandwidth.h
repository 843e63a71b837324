// How close a memory-bound case came to what its device can move.
#pragma once

#include "model/result.h"

namespace gpulab::host {

// The bytes that the work must move.
struct Traffic {
    double read = 0;
    double written = 0;
};

// Gives a timed case the metrics `gb_per_s` and `ceiling_share`, and warns of an impossible share.
void add_bandwidth(CaseResult& result, Traffic traffic, const std::optional<Ceilings>& ceilings);

} // namespace gpulab::host
