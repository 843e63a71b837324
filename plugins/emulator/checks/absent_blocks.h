// Finds a use of another block's shared memory when that block may not have started, or may have
// ended.
#pragma once

#include "areas.h"

namespace gpulab::emulator {

class AbsentBlocks {
public:
    void on(const Access& access, Area& area) {
        if (area.is_shared && access.memory->owner != &access.block) {
            check(access, area);
        }
    }
    void on(const BlockEnds& event);

private:
    struct Visit {
        Record record;
        const Block* visitor;
        const Area* area;
        bool writes;
        bool is_to_barrier;
    };

    void check(const Access& access, const Area& area);
    static void report_late(const Visit& visit, const Block& owner);

    // By the block that is visited: the last of each kind by each warp of the others.
    std::map<const Block*, std::map<std::tuple<unsigned, unsigned, bool>, Visit>> visits_;
};

} // namespace gpulab::emulator
