// What the engine tells the checks and the counts.
//
// A block sends its events only if it is checked, and such blocks take turns. So a listener needs
// no lock.
#pragma once

#include "launch.h"
#include "memory.h"
#include "program.h"

#include <span>
#include <variant>

namespace gpulab::emulator {

class Block;

enum class Action : std::uint8_t {
    load,
    store,
    update,   // an atomic whose new value is computed from the old
    exchange, // one whose new value is not
    compare_and_swap
};

// How an access takes part in CUDA's memory model.
struct Strength {
    bool is_strong = false; // volatile or atomic
    bool is_atomic = false;
    bool is_block_scope = false;
    bool acquires = false;
    bool releases = false;
};

// What some lanes of a warp do in one piece of memory, with one instruction.
struct Access {
    const Op& op;
    const Block& block;
    unsigned warp;
    Lanes lanes;
    Action action;
    Strength strength;
    unsigned bytes; // of each lane: a power of two, to which its address is aligned
    const Memory* memory = nullptr;
    const std::uintptr_t* addresses = nullptr; // by lane
    bool is_consecutive = false;               // each lane's bytes follow those of the lane before
    const std::byte* values = nullptr; // that were read, by lane; may be null if none is poison
    Lanes changing = 0;                // the lanes that write a different value

    bool reads() const { return action != Action::store; }
    bool writes() const { return action != Action::load; }
    unsigned thread(unsigned lane) const { return warp * hardware::warp_size + lane; }
    Region range(unsigned lane) const { return {addresses[lane], bytes}; }
};

struct GridStarts {
    const Launch& launch;
};
struct GridEnds {};
// From here on, some of the grid's accesses go unseen.
struct GridUnchecked {};
struct GridBarrier {};

// Blocks that run one after another use the same Block.
struct BlockStarts {
    const Block& block;
};
// Other blocks may have run since its last event.
struct BlockResumes {
    const Block& block;
};
// Or goes on unchecked, or has failed.
struct BlockEnds {};
struct BlockBarrier {};
// For a barrier of only some of the block's warps: one of them comes to it, or goes on from it.
struct PartialBarrier {
    unsigned number;
    unsigned warp;
    bool is_passed;
};
// __syncwarp() orders memory; a shuffle or a vote does not.
struct LanesMeet {
    unsigned warp;
    Lanes lanes;
    bool is_whole_warp;
    bool orders_memory;
};
struct Fence {
    const Block& block;
    unsigned warp;
    Lanes lanes;
    bool is_block_scope;
    Place place;
};

// How often an instruction ran.
struct OpCount {
    std::uint64_t warps = 0;
    std::uint64_t lanes = 0;
};
// At the end of a counted run. The counts are in the order of the program's instructions.
struct OpsCounted {
    const Program& program;
    std::span<const OpCount> counts;
    std::uint64_t busiest_thread_accesses;
};

using KernelEvent =
    std::variant<GridStarts, GridEnds, GridUnchecked, GridBarrier, BlockStarts, BlockResumes,
                 BlockEnds, BlockBarrier, PartialBarrier, LanesMeet, Fence, OpsCounted>;

// These are defined in listeners.cpp.
void notify(const KernelEvent& event);
void check_access(const Access& access);
void count_access(const Access& access);

} // namespace gpulab::emulator
