// Which earlier accesses of a launch the running thread is certain to come after.
//
// Barriers are followed exactly. Fences and atomics follow CUDA's memory model: a fence and then a
// strong write publish what came before, a strong read of that place and then a fence receive it,
// and each reaches only as far as its scope. What one lane has received counts for its warp,
// and any lane may set the flag for what another has published. An arrival at an mbarrier
// publishes to those who wait for its phase.
#pragma once

#include "releases.h"

#include "../engine/hardware.h"
#include "../runtime/events.h"

#include <array>
#include <set>
#include <unordered_map>

namespace gpulab::emulator {

enum class Order {
    none,
    in_step,  // by a shuffle, a vote or a tensor core, which orders no memory
    observed, // it was published and the flag was read, but no fence followed that
    certain
};

class Ordering {
public:
    Order order_of(Record earlier, unsigned thread);
    bool is_in_launch(Record earlier) const { return earlier >= launch_start_; }
    std::uint64_t block_of(Record earlier) const;

    // The latest strong write of another thread that the thread's warp has read.
    struct Signal {
        Record write = 0;
        bool is_flag = false; // and not a counter
    };
    Signal last_signal(unsigned thread) const { return warp_of(thread).signal; }
    // The last fence of block scope, if any came after the access.
    std::optional<Place> narrow_fence_after(Record earlier) const;
    // Whether the thread's warp has made a strong read since then, and so may have seen its effect.
    bool has_looked_since(Record earlier, unsigned thread) const {
        return earlier < warp_of(thread).last_strong_read;
    }
    bool has_fences() const { return !releases_.is_empty(); }
    bool has_locks() const { return has_locks_; }
    // Whether a block has made that access while it held a lock, at any time.
    bool is_under_lock(Record access) const {
        return sites_under_lock_.contains(access & record::site_mask);
    }
    // Whether anything that another block did is known to come before.
    bool has_heard_from_others(unsigned thread) const {
        return warp_of(thread).acquired != 0 || warp_of(thread).last_strong_read != 0 ||
               grid_barrier_ != 0;
    }

    // The last arrival at an mbarrier by a warp of the running block, and its last wait for one.
    struct Handover {
        Record arrival = 0;
        Lanes arriving = 0;
        Place place;
        Record wait = 0;
    };
    const Handover& handover_of(unsigned thread) const {
        return block_->handovers[thread / hardware::warp_size];
    }

    // Before a strong access is held against earlier ones.
    void note_site(const Access& access);
    // After the access has been held against earlier ones. `met` is the last strong write there.
    void follow(const LaneAccess& access, Record met);

    void on(const GridStarts& event);
    void on(const GridUnchecked& event);
    void on(const GridBarrier& event);
    void on(const BlockStarts& event);
    void on(const BlockResumes& event);
    void on(const BlockBarrier& event);
    void on(const PartialBarrier& event);
    void on(const LanesMeet& event);
    void on(const Fence& event);
    void on(const PhasesStart& event) { phases_[event.barrier] = {}; }
    void on(const Arrival& event);
    void on(const PhaseEnds& event);
    void on(const PhasePassed& event);

private:
    using Node = Releases::Node;
    using LaneTimes = std::array<Record, hardware::warp_size>;

    // "Near" is what reaches within the block, and "far" what reaches all blocks.
    struct WarpState {
        Record synced = 0;
        Record in_step = 0;
        Record last_meeting = 0; // of any lanes, in any way
        Record last_strong_read = 0;
        Signal signal;
        Node acquired = 0;
        Node observed_near = 0;
        Node observed_far = 0;
        Node released_near = 0;
        Node released_far = 0;
    };

    struct BlockState {
        std::uint64_t rank = 0;
        Record barrier = 0;
        Record cluster_start = 0;
        bool has_signals = false;
        std::vector<WarpState> warps;
        std::vector<Handover> handovers;
        std::set<std::uintptr_t> locks;            // that it holds
        std::map<unsigned, Node> partial_barriers; // what those who came to each have published
        std::vector<LaneTimes>
            met; // by thread: when it last heard, even indirectly, from each lane
    };

    struct Flag {
        Node far = 0;
        Node near = 0;
        std::uint64_t near_block = 0;
    };

    // What arrivals have published.
    struct Phases {
        Node current = 0;
        Node ended = 0;
    };

    void follow_locks(const LaneAccess& access);
    WarpState& warp_of(unsigned thread) const {
        return block_->warps[thread / hardware::warp_size];
    }
    void acquire(WarpState& warp, bool is_block_scope);
    void release(unsigned warp_index, Lanes lanes, bool is_block_scope);

    Record launch_start_ = 0;
    Record grid_barrier_ = 0;
    bool is_partly_seen_ = false;
    bool has_locks_ = false;
    std::vector<std::pair<Record, std::uint64_t>> turns_; // which block ran from when on
    std::map<const Block*, BlockState> blocks_;
    BlockState* block_ = nullptr;
    Releases releases_;
    std::unordered_map<std::uintptr_t, Flag> flags_;
    std::unordered_map<std::uintptr_t, Phases> phases_;
    std::set<Record> sites_under_lock_;
    Record narrow_fence_time_ = 0;
    Place narrow_fence_;
};

Ordering& ordering();

} // namespace gpulab::emulator
