// Which blocks of a launch are checked. A program has one budget of steps, and each kernel has a
// further one for each shape that it is launched in, so that no launch can use up another's.
#pragma once

#include "launch.h"

namespace gpulab::emulator {

struct CheckPlan {
    // Until `coverage.steps` gets here, every block is checked.
    std::uint64_t end_of_full;
    // Until here, the sample is: the first block, its neighbours and the last block.
    std::uint64_t last_step;
    // The positions of those neighbours along x, y and z. 0 stands for none.
    std::uint64_t neighbours[3] = {};

    bool has_neighbour_at(std::uint64_t position) const;
    bool has_neighbour_from(std::uint64_t position) const;
};

// Call it once for each launch, as it starts.
CheckPlan plan_checks(const Launch& launch);

} // namespace gpulab::emulator
