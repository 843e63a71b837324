// The emulator runs a warp's lanes one after another. This records what each does, and has the
// lanes replayed side by side whenever the warp stops.
#pragma once

#include "replay.h"

#include "../runtime/block.h"

namespace gpulab::emulator {

// For the blocks that one operating-system thread runs.
class Lockstep {
public:
    Lockstep(Block& block, Paths& paths, Tally& tally);

    // Null unless the calling thread runs a launch that is counted.
    static inline constinit thread_local Lockstep* current = nullptr;

    // These record a step of the running thread. Nearly all steps take the two quick ways, which
    // call nothing, and return false for a step that needs `add`.
    bool try_add(Instruction instruction) {
        Trail*& trail = running_trail();
        const bool is_likely = trail->likely_instruction == instruction;
        if (is_likely) [[likely]] {
            trail = trail->likely;
        }
        return is_likely;
    }
    bool try_add_access(Instruction instruction, std::uintptr_t address) {
        if (block_.fiber().holds(address)) { // a GPU has registers for these
            return true;
        }
        auto& addresses = running_warp().record.addresses;
        auto* const row = addresses.data() + running_trail()->accesses;
        if (row == addresses.data() + addresses.size()) {
            return false;
        }
        (*row)[lane()] = address;
        return try_add(instruction);
    }
    void add(Instruction instruction, std::uintptr_t address = 0);

    void call(const void* code);
    void leave(const void* code);
    void meet(const void* code, Action action) {
        if (!try_add({code, action})) {
            add({code, action});
        }
        if (action == Action::barrier) {
            stop(&WarpState::at_barrier);
        }
    }

    // Replays what a failed launch has left.
    void finish();

private:
    struct WarpState {
        WarpRecord record;
        // Sets of lanes:
        unsigned all = 0;
        unsigned at_barrier = 0;
        unsigned ended = 0;
        unsigned paused = 0; // since the last replay
    };

    static unsigned lane() { return Block::thread() % hardware::warp_size; }
    WarpState& running_warp() { return warps_[Block::thread() / hardware::warp_size]; }
    Trail*& running_trail() { return running_warp().record.trails[lane()]; }

    void stop(unsigned WarpState::* reason) {
        WarpState& warp = running_warp();
        warp.*reason |= 1U << lane();
        if ((warp.at_barrier | warp.ended) == warp.all) [[unlikely]] {
            replay_stopped(warp);
        }
    }
    void pause();
    void replay_stopped(WarpState& warp);
    void replay(WarpState& warp, unsigned running);
    void drop_old_trails();

    Block& block_;
    Paths& paths_;
    Trails trails_;
    std::size_t trails_in_use_ = 0;
    Replay replay_;
    std::vector<WarpState> warps_;
};

} // namespace gpulab::emulator
