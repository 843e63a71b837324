// A kernel and the functions that it calls, ready to run.
#pragma once

#include "effort.h"
#include "hardware.h"
#include "place.h"

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace gpulab::emulator {

class Warp;
class NativeCall;
struct Op;

// A bit for each lane of a warp.
using Lanes = std::uint32_t;
constexpr Lanes all_lanes = ~0U;

// Runs an instruction for the warp's running lanes. Returns the next, or `leave_path`.
using Handler = const Op* (*)(const Op&, Warp&);

// Where in the source an instruction comes from.
struct Site {
    Place place;
    unsigned number = 0;        // small, and 0 if there are too many
    bool is_in_library = false; // `place` is then the program's call of the library
    bool is_copy = false;       // of a struct, whose padding may never have been written
    mutable bool is_in_loop = false;

    static constexpr unsigned most = (1 << 14) - 1;
    static const Site& at(const std::string& path, unsigned line, unsigned column);
    static const Site& numbered(unsigned number);
};

// A part of a thread's stack, counted from the start of its function's.
struct StackPart {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
};

// A function that the emulator provides. It is called for one lane at a time.
using Native = void (*)(NativeCall&);

// What does not fit an Op.
struct Details {
    std::vector<StackPart> arguments;
    StackPart result;
    Native native = nullptr;
    std::string text{};                // for its messages
    std::vector<Slot> slots{};         // of a matrix
    std::shared_ptr<const void> own{}; // the handler's
};

struct Op {
    enum class Tally : std::uint8_t { none, barrier, shuffle };

    Handler run;
    std::array<Slot, 6> slots{}; // the result first
    std::int64_t number = 0;     // an offset, or the distance of a branch
    std::uint32_t mode = 0;      // the handler's own
    Tally tally = Tally::none;   // what a profile counts it as, besides a step
    std::uint8_t pointer : 7 =
        0; // the kernel's argument that its address comes from, counted from 1
    bool is_restricted : 1 = false; // that argument is __restrict__
    const Site* site = nullptr;
    const Details* details = nullptr;
};

// After every instruction, so that one comparison ends a run of them.
inline const Op* const leave_path = std::bit_cast<const Op*>(~std::uintptr_t{0});

struct alignas(64) RegisterLine {
    std::byte bytes[64];
};

struct Function {
    std::size_t prologue = 0; // from here to the entry, a warp runs only for its first block
    std::size_t entry = 0;
    std::vector<RegisterLine> registers; // as they start, with the constants
    std::uint32_t stack_bytes = 0;
    std::vector<StackPart> parameters;
    StackPart result;
};

struct SharedVariable {
    std::string name;
    std::uint32_t offset;
    std::uint32_t bytes;
};

struct Program {
    std::vector<Op> ops;
    std::deque<Details> details;
    std::map<std::uintptr_t, Function> functions; // by address
    const Function* kernel = nullptr;

    // Only the compilation that is checked has flows.
    bool is_checked = false;
    std::deque<Flow> flows;
    std::vector<const Flow*> flows_by_op;
    const Flow* flow_of(const Op& op) const { return flows_by_op[&op - ops.data()]; }

    // Only the other has these.
    std::vector<Effort> efforts; // by op
    unsigned live_words = 0;

    // They lie apart, so that an overrun of one does not land in the next.
    std::vector<SharedVariable> shared;
    std::uint32_t dynamic_shared_offset = 0;
    bool uses_dynamic_shared = false;
    std::uint64_t static_shared_bytes = 0; // as a GPU packs them

    // It has volatile accesses, asks for the active lanes or uses tensor cores, so it counts on
    // the lanes moving in step.
    bool keeps_lanes_together = false;
    bool has_async_proxy = false;     // bulk copies or wgmma
    bool may_wait_for_blocks = false; // it has loads that are volatile or atomic, or swaps
};

} // namespace gpulab::emulator
