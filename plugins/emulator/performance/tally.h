// Adds up what a launch's warps do at each instruction.
#pragma once

#include "requests.h"

#include "../engine/events.h"

#include <gpulab/counts.h>

#include <string>

namespace gpulab::emulator {

// The request that wasted most, of one kind of access. Its offsets count from the start of the
// buffer or variable.
struct Example {
    Lanes lanes = 0;
    unsigned bytes = 0;
    std::array<std::int64_t, hardware::warp_size> offsets{};
    Cost cost;
    unsigned waste = 0; // of the cost, and from collisions
    std::uint64_t block = 0;
    unsigned warp = 0;
};

struct Totals : detail::CountValues {
    std::map<std::string_view, Example> examples; // by the kind of access, such as "global_load"

    void add(const Totals& other);
};

class Tally {
public:
    void add(const Access& access);
    // Of the instruction at this place in the program.
    Totals totals_of(const Program& program, std::size_t index, OpCount count) const;

private:
    struct AtOp {
        Totals totals;
        std::array<int, 2> most_waste{-1, -1}; // in global and in shared memory
    };

    std::vector<std::unique_ptr<AtOp>> ops_;
};

} // namespace gpulab::emulator
