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

// What goes on beside the thread that starts it. Each kind has its own waits.
enum class AsyncKind : std::uint8_t {
    none,
    copy,      // cp.async
    bulk_load, // it ends at an mbarrier
    bulk_store,
    product // wgmma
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
    AsyncKind async = AsyncKind::none;
    int issuer = -1; // the lane that starts a bulk copy, whose pieces then stand for the lanes
    bool is_to_barrier = false; // an mbarrier

    bool reads() const { return action != Action::store; }
    bool writes() const { return action != Action::load; }
    unsigned thread(unsigned lane) const {
        return warp * hardware::warp_size + (issuer < 0 ? lane : issuer);
    }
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
struct BlockEnds {
    const Block& block;
    bool has_ended;
};
struct BlockBarrier {};
// For a barrier of only some of the block's warps: one of them comes to it, or goes on from it.
struct PartialBarrier {
    unsigned number;
    unsigned warp;
    bool is_passed;
};
// __syncwarp() orders memory; a shuffle, a vote or a tensor core does not.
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

// A barrier that works in phases, by its address: an mbarrier, or that of a cluster.
struct PhasesStart {
    std::uintptr_t barrier;
};
struct Arrival {
    const Op& op;
    const Warp& warp;
    Lanes lanes;
    std::uintptr_t barrier;
    AsyncKind ending; // the lanes' earlier copies of this kind end with the phase
};
struct PhaseEnds {
    std::uintptr_t barrier;
};
// The lanes have waited for the phase that ended last.
struct PhasePassed {
    const Op& op;
    const Warp& warp;
    Lanes lanes;
    std::uintptr_t barrier;
};

// All of these are about the warp's running lanes.
struct GroupCommitted {
    const Warp& warp;
    AsyncKind kind;
};
struct GroupsAwaited {
    const Op& op;
    const Warp& warp;
    AsyncKind kind;
    unsigned left;   // of the latest groups
    bool only_reads; // the sources are free, but the targets may not be written yet
};
struct ProxyFence {
    const Warp& warp;
};
// For the kernel before this one in its stream.
struct DependencyAwaited {
    const Op& op;
    const Warp& warp;
};

// These two make their block follow its values from then on.
struct UndefinedValue {
    const Op& op; // its text is a file, a line and what the value is, on a line each
    const Warp& warp;
    Lanes lanes;
    bool is_of_variable; // and not a result that only another thread gets
};
// An infinity or a NaN, from finite numbers.
struct NonFiniteValue {
    const Op& op;
    const Warp& warp;
    Lanes lanes;
    Slot slot;
    bool is_overflow; // of a sum or a product
};
// And these come only while it does.
struct LanesShuffle {
    const Op& op;
    const Warp& warp;
    Lanes lanes;
    const std::uint32_t* sources; // by lane
};
// By a function of the emulator's, such as printf.
struct StackRead {
    const Op& op;
    const Warp& warp;
    unsigned lane;
    std::uint32_t offset;
};

// After a launch in which any block has printed.
struct KernelPrinted {
    Place call;
    Place launch;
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
                 BlockEnds, BlockBarrier, PartialBarrier, LanesMeet, Fence, PhasesStart, Arrival,
                 PhaseEnds, PhasePassed, GroupCommitted, GroupsAwaited, ProxyFence,
                 DependencyAwaited, UndefinedValue, NonFiniteValue, LanesShuffle, StackRead,
                 KernelPrinted, OpsCounted>;

// These are defined in listeners.cpp.
void notify(const KernelEvent& event);
void check_access(const Access& access);
void count_access(const Access& access);
// For the debugger.
void reach_statement(const Warp& warp, std::uint32_t number);
void show_finding(const Finding& finding);

// A sample is cut short after this many steps, even within a block.
constexpr std::uint64_t most_timed_steps = 60'000'000;
// For an estimate. The first returns whether a sample is to be timed. The second comes after each
// op of that, and the third at its end, where it returns the steps of the whole launch. The last
// gives the steps that the launch really took, or 0.
bool start_estimate(const Launch& launch);
void time_step(const Op& op, const Warp& warp);
std::uint64_t end_sample(std::uint64_t steps);
void end_estimate(const Launch& launch, std::uint64_t real_steps);
// Before the instruction runs.
void follow_values(const Flow& flow, const Warp& warp);

} // namespace gpulab::emulator
