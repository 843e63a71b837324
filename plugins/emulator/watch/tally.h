// Adds up what a launch's warps do at each step of its code.
#pragma once

#include "paths.h"
#include "requests.h"

#include "../runtime/region.h"

#include <gpulab/counts.h>

#include <string>

namespace gpulab::emulator {

class Block;

// The request that wasted most, of one kind of access. Its addresses count from the start of the
// buffer or variable.
struct Example {
    Request request{};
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
    // `request` has the lanes that take the step together, and for an access their addresses.
    // It is overwritten.
    void add(const Step& step, Request& request, const Block& block, unsigned warp);
    void end_thread(std::uint64_t accesses) { most_accesses_ = std::max(most_accesses_, accesses); }

    // Null if no warp has taken the step.
    const Totals* totals_of(const Step& step) const;
    std::uint64_t most_accesses() const { return most_accesses_; }

private:
    enum class Space { other, global, shared, constant };

    struct Memory : Region {
        Space space = Space::other;
    };

    struct AtStep {
        Totals totals;
        Memory memory;                         // where it last went
        std::array<int, 2> most_waste{-1, -1}; // in global and in shared memory
    };

    Memory memory_at(std::uintptr_t address, const Block& block);
    static void add_request(AtStep& at, Action action, const Request& request, std::uint64_t block,
                            unsigned warp);

    std::deque<AtStep> steps_;
    std::map<std::uintptr_t, Memory> memories_; // by their ends
    std::uint64_t most_accesses_ = 0;
};

} // namespace gpulab::emulator
