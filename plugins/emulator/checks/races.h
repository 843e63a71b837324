// Finds two threads of one launch that touch the same place, with nothing to order them.
#pragma once

#include "record.h"

#include "../runtime/events.h"

namespace gpulab::emulator {

class Races {
public:
    void on(const Conflict& conflict);
    void on(const BlockEnds& event);

private:
    struct Pair;

    void judge_strong(const Pair& pair, const Conflict& conflict);
    void judge_plain(const Pair& pair);

    // A race within a warp waits for the end of its block, which shows whether others cross warps.
    std::optional<Finding> held_;
};

} // namespace gpulab::emulator
