#include "ordering.h"

#include "history.h"

#include "../engine/cluster.h"

namespace gpulab::emulator {

using hardware::for_each_lane;
using hardware::warp_size;

void Ordering::on(const GridStarts& /*event*/) {
    *this = {};
    launch_start_ = history.next_epoch();
}

void Ordering::on(const GridUnchecked& /*event*/) {
    is_partly_seen_ = true;
}

void Ordering::on(const GridBarrier& /*event*/) {
    grid_barrier_ = history.next_epoch();
}

void Ordering::on(const BlockStarts& event) {
    BlockState& state = blocks_[&event.block];
    state.rank = event.block.rank();
    state.barrier = history.next_epoch();
    state.cluster_start = event.block.launch().shape.cluster.volume() > 1 ? state.barrier : 0;
    state.has_signals = false;
    state.locks.clear();
    state.partial_barriers.clear();
    state.warps.assign(hardware::warps_for(event.block.launch().shape.threads.volume()), {});
    state.handovers.assign(state.warps.size(), {});
}

void Ordering::on(const BlockResumes& event) {
    block_ = &blocks_[&event.block];
    if (turns_.empty() || turns_.back().second != block_->rank) {
        history.start_running(block_->barrier, block_->cluster_start);
        turns_.emplace_back(history.now(), block_->rank);
    }
}

// What any warp has published or received, all have.
void Ordering::on(const BlockBarrier& /*event*/) {
    block_->barrier = history.next_epoch();
    history.set_barrier(block_->barrier);
    if (!std::exchange(block_->has_signals, false)) {
        return;
    }
    WarpState all;
    for (const WarpState& warp : block_->warps) {
        all.last_strong_read = std::max(all.last_strong_read, warp.last_strong_read);
        all.signal = warp.signal.write > all.signal.write ? warp.signal : all.signal;
        for (Node WarpState::* part :
             {&WarpState::acquired, &WarpState::observed_near, &WarpState::observed_far,
              &WarpState::released_near, &WarpState::released_far}) {
            all.*part = releases_.join(all.*part, warp.*part);
        }
    }
    std::ranges::fill(block_->warps, all);
}

void Ordering::on(const PartialBarrier& event) {
    Node& published = block_->partial_barriers[event.number];
    WarpState& warp = block_->warps[event.warp];
    if (event.is_passed) {
        warp.acquired = releases_.join(warp.acquired, published);
    } else {
        release(event.warp, all_lanes, true);
        published = releases_.join(published, warp.released_near);
    }
}

void Ordering::on(const LanesMeet& event) {
    const Record time = history.next_epoch();
    WarpState& warp = block_->warps[event.warp];
    warp.last_meeting = time;
    warp.in_step = event.orders_memory ? warp.in_step : time;
    if (!event.orders_memory) {
        return;
    }
    if (event.is_whole_warp) {
        warp.synced = time;
        return;
    }
    // Times only grow, so what an earlier block left here is harmless.
    block_->met.resize(block_->warps.size() * warp_size);
    const std::span met = std::span(block_->met).subspan(std::size_t{event.warp} * warp_size);
    LaneTimes joined = {};
    for_each_lane(event.lanes, [&](int lane) {
        std::ranges::transform(joined, met[lane], joined.begin(), std::ranges::max);
        joined[lane] = time;
    });
    for_each_lane(event.lanes, [&](int lane) { met[lane] = joined; });
}

void Ordering::on(const Fence& event) {
    acquire(block_->warps[event.warp], event.is_block_scope);
    release(event.warp, event.lanes, event.is_block_scope);
    if (event.is_block_scope) {
        narrow_fence_time_ = history.now();
        narrow_fence_ = event.place;
    }
}

void Ordering::on(const Arrival& event) {
    release(event.warp.index, event.lanes, true);
    Node& current = phases_[event.barrier].current;
    current = releases_.join(current, block_->warps[event.warp.index].released_near);
    if (event.barrier != event.warp.block.cluster().barrier()) {
        Handover& handover = block_->handovers[event.warp.index];
        handover = {history.now(), event.lanes, event.op.site->place, handover.wait};
    }
}

void Ordering::on(const PhaseEnds& event) {
    Phases& phases = phases_[event.barrier];
    phases.ended = releases_.join(phases.ended, std::exchange(phases.current, 0));
}

void Ordering::on(const PhasePassed& event) {
    WarpState& warp = block_->warps[event.warp.index];
    warp.acquired = releases_.join(warp.acquired, phases_[event.barrier].ended);
    block_->has_signals = true;
    if (event.barrier != event.warp.block.cluster().barrier()) {
        block_->handovers[event.warp.index].wait = history.now();
    }
}

void Ordering::note_site(const Access& access) {
    if (!block_->locks.empty()) {
        sites_under_lock_.insert(access.op.site->number);
    }
}

// A lock is taken by swapping something in for its value, which for an exchange must be 0. The next
// write gives it up.
void Ordering::follow_locks(const LaneAccess& access) {
    const Access& whole = access.whole;
    const bool takes = whole.action == Action::compare_and_swap ||
                       (whole.action == Action::exchange &&
                        whole.values[std::size_t{access.lane} * whole.bytes] == std::byte{0});
    if (block_->locks.erase(access.range().start) == 0 && takes) {
        block_->locks.insert(access.range().start);
    }
}

void Ordering::acquire(WarpState& warp, bool is_block_scope) {
    warp.acquired = releases_.join(warp.acquired, std::exchange(warp.observed_near, 0));
    if (!is_block_scope) {
        warp.acquired = releases_.join(warp.acquired, std::exchange(warp.observed_far, 0));
    }
}

void Ordering::release(unsigned warp_index, Lanes lanes, bool is_block_scope) {
    WarpState& warp = block_->warps[warp_index];
    Node known = warp.released_near;
    for (const Node more : {warp.acquired, warp.observed_near, warp.observed_far}) {
        known = releases_.join(known, more);
    }
    warp.released_near =
        releases_.add({block_->rank, warp_index, lanes, warp.last_meeting, block_->barrier}, known);
    warp.released_far = is_block_scope ? warp.released_far : warp.released_near;
    block_->has_signals = true;
}

void Ordering::follow(const LaneAccess& access, Record met) {
    const unsigned thread = access.thread();
    const Strength strength = access.whole.strength;
    const bool is_block_scope = strength.is_block_scope;
    WarpState& warp = warp_of(thread);
    block_->has_signals = true;
    has_locks_ |= access.whole.action >= Action::exchange;
    if (access.writes) {
        follow_locks(access);
        if (strength.releases) {
            release(access.whole.warp, 1U << access.lane, is_block_scope);
        }
        if (warp.released_near != 0) {
            Flag& flag = flags_[access.range().start / 4];
            flag.far = releases_.join(flag.far, is_block_scope ? 0 : warp.released_far);
            flag.near =
                releases_.join(flag.near_block == block_->rank ? flag.near : 0, warp.released_near);
            flag.near_block = block_->rank;
        }
        return;
    }
    warp.last_strong_read = history.next_epoch();
    if (met > warp.signal.write && is_in_launch(met)) {
        warp.signal = {met, access.whole.action != Action::update};
    }
    if (const auto flag = flags_.find(access.range().start / 4); flag != flags_.end()) {
        const auto& [far, near, near_block] = flag->second;
        warp.observed_near =
            releases_.join(warp.observed_near, near_block == block_->rank ? near : 0);
        warp.observed_far = releases_.join(warp.observed_far, is_block_scope ? 0 : far);
        if (strength.acquires) {
            acquire(warp, is_block_scope);
        }
    }
}

std::uint64_t Ordering::block_of(Record earlier) const {
    if (earlier >= turns_.back().first) {
        return turns_.back().second;
    }
    return std::prev(std::ranges::upper_bound(turns_, earlier, {},
                                              [](const auto& turn) { return turn.first; }))
        ->second;
}

std::optional<Place> Ordering::narrow_fence_after(Record earlier) const {
    return narrow_fence_time_ > earlier ? std::optional(narrow_fence_) : std::nullopt;
}

Order Ordering::order_of(Record earlier, unsigned thread) {
    if (earlier < grid_barrier_) {
        return Order::certain;
    }
    const std::uint64_t block = block_of(earlier);
    const unsigned other = record::thread_of(earlier);
    const WarpState& warp = warp_of(thread);
    const bool is_same_warp = block == block_->rank && other / warp_size == thread / warp_size;
    if (block == block_->rank && (other == thread || earlier < block_->barrier)) {
        return Order::certain;
    }
    if (is_same_warp &&
        earlier < std::max(warp.synced,
                           block_->met.empty() ? 0 : block_->met[thread][other % warp_size])) {
        return Order::certain;
    }
    // What orders the two may have passed through a block that was not checked.
    const bool may_be_unseen =
        is_partly_seen_ && block != block_->rank && warp.last_strong_read != 0;
    if (may_be_unseen || releases_.covers(warp.acquired, block, earlier)) {
        return Order::certain;
    }
    if (releases_.covers(warp.observed_far, block, earlier) ||
        releases_.covers(warp.observed_near, block, earlier)) {
        return Order::observed;
    }
    return is_same_warp && earlier < warp.in_step ? Order::in_step : Order::none;
}

Ordering& ordering() {
    static auto* instance = new Ordering;
    return *instance;
}

} // namespace gpulab::emulator
