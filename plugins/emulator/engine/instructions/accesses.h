// What the instructions that touch memory share: finding it, and telling the listeners.
#pragma once

#include "lanes.h"

#include "../block.h"

namespace gpulab::emulator {

// The mode of such an instruction. Its first slot holds its address, to which its number is added.
struct AccessMode {
    u8 bytes = 0;      // of each lane
    u8 part_bytes = 0; // of each element of a vector
    ptx::Space space : 3 = ptx::Space::generic;
    bool is_signed : 1 = false;
    u8 own : 4 = 0;
    bool is_strong : 1 = false;
    bool is_atomic : 1 = false;
    bool is_block_scope : 1 = false;
    bool acquires : 1 = false;
    bool releases : 1 = false;
    u8 unused : 3 = 0;

    static AccessMode of(const Op& op) { return std::bit_cast<AccessMode>(op.mode); }
    static AccessMode plain(unsigned size, ptx::Space in) {
        AccessMode mode;
        mode.bytes = size;
        mode.space = in;
        return mode;
    }
    u32 bits() const { return std::bit_cast<u32>(*this); }
    Strength strength() const { return {is_strong, is_atomic, is_block_scope, acquires, releases}; }
};

// Uses up the modifiers for the space, the order, the scope and the caches.
AccessMode read_access_mode(Decoder& d);
// Adds an op whose address is this operand.
Op& emit_access(Decoder& d, Handler handler, const ptx::Operand& address, AccessMode mode);

// Lanes whose addresses are in one piece of memory, or all on the stack.
struct Reach {
    alignas(64) LaneArray<std::uintptr_t> addresses; // the other lanes have the first one's
    Lanes lanes;
    const Memory* memory; // null for the stack, where an address is an offset
    bool is_consecutive;
};

// Finds that for the first of the lanes. Throws a Fault for an address that may not be used.
void find_reach(Reach& reach, const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                AccessMode mode, bool writes);

// Call it after the access.
[[gnu::noinline]] void announce(Warp& warp, const Access& access);
inline bool has_listeners(const Warp& warp, const Reach& reach) {
    return (warp.block.is_checked() || warp.block.op_counts() != nullptr) &&
           reach.memory->kind != Memory::Kind::unseen;
}
// Before the memory changes.
[[gnu::noinline]] void save_for_dry_run(const Warp& warp, const Reach& reach);
// The lanes have read what another thread may change.
void note_poll(const Op& op, Warp& warp, const Reach& reach);

// For the instructions that are more than a load or a store: a piece of shared or global memory for
// each of some lanes.
struct Pieces {
    const u64* pointers;
    Lanes lanes;
    unsigned bytes;
    ptx::Space space;
    AsyncKind async = AsyncKind::none;
    bool is_announced = true;
};
// `data` has the bytes of each lane, one lane after another. The op's text, if it has one, is the
// advice on a misaligned address.
void move_pieces(const Op& op, Warp& warp, const Pieces& pieces, Action action, std::byte* data);

// The pointer to the same place in the shared memory of this block of the cluster.
u64 pointer_into(const Block& own, u64 pointer, u32 rank);

// Ends the launch, as an instruction does on a GPU that is given what it cannot take. `what`
// continues the sentence "thread 3 of block 0 ...".
[[noreturn]] void stop_thread(const Op& op, const Warp& warp, unsigned lane, FindingKind kind,
                              const std::string& what, std::string advice);

// One lane's load or store of any size.
void move_bytes(Warp& warp, const Op& op, unsigned lane, u64 pointer, std::span<std::byte> bytes,
                Action action);

// Each lane's value in memory becomes `change(lane, old)`, one lane after another. Returns the old.
using Change = std::function<u64(unsigned lane, u64 old)>;
LaneArray<u64> update_atomically(const Op& op, Warp& warp, Action action, const Change& change);

std::string misalignment_advice(std::size_t bytes);

// The quick way, for lanes that are all in the memory that the instruction last used.
inline bool is_in_recent_memory(Reach& __restrict reach, const Op& op, Warp& warp,
                                const u64* __restrict pointers, Lanes lanes, u64 bytes, u64 base) {
    const unsigned first_lane = std::countr_zero(lanes);
    const u64 added = base + op.number, first = pointers[first_lane] + added,
              lane_0 = first - first_lane * bytes;
    u64 steps = 0;
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            reach.addresses[lane] = pointers[lane] + added;
            steps |= reach.addresses[lane] ^ (lane_0 + lane_numbers[lane] * bytes);
        }
    } else {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const u64 is_in = 0 - u64{(lanes & lane_bits<u64>[lane]) != 0};
            reach.addresses[lane] = ((pointers[lane] + added) & is_in) | (first & ~is_in);
            steps |= (reach.addresses[lane] ^ (lane_0 + lane_numbers[lane] * bytes)) & is_in;
        }
    }
    reach.lanes = lanes;
    reach.memory = warp.block.recent_memory(op);
    reach.is_consecutive = steps == 0;
    // It has the top bit for an address outside the memory, and a low one if that is misaligned.
    const auto fault = [start = reach.memory->start, last = reach.memory->end() - bytes,
                        bytes](u64 address) {
        return (((address - start) | (last - address)) & 1ULL << 63) | (address & (bytes - 1));
    };
    u64 faults = 0;
    if (steps == 0) {
        faults = fault(first) | fault(lane_0 + (std::bit_width(lanes) - 1) * bytes);
    } else {
        for (const u64 address : reach.addresses) {
            faults |= fault(address);
        }
    }
    return faults == 0 && (base != 0) == (reach.memory->kind == Memory::Kind::shared);
}

// What makes a pointer that is not to the stack into the host's address.
inline u64 base_for(const Warp& warp, ptx::Space space, u64 pointer) {
    return space == ptx::Space::shared ? warp.block.shared_base()
           : space == ptx::Space::generic && is_in_window(pointer, shared_window)
               ? warp.block.shared_base() - shared_window
               : 0;
}

} // namespace gpulab::emulator
