// Explains why threads cannot go on, or should not count on it.
#include "cluster.h"
#include "instructions/meetings.h"
#include "instructions/memory_barriers.h"
#include "report.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

const char* barrier_name(const Op& op) {
    const auto kind = std::bit_cast<BarrierKind>(op.mode);
    return kind.is_grid ? "grid.sync()" : kind.is_aligned ? "__syncthreads()" : "block.sync()";
}

const Path* find_path(const Warp& warp, Path::State state) {
    const auto found = std::ranges::find(warp.paths, state, &Path::state);
    return found == warp.paths.end() ? nullptr : &*found;
}

const Path* path_of_lane(const Warp& warp, unsigned lane) {
    const auto found = std::ranges::find_if(
        warp.paths, [&](const Path& path) { return (path.lanes >> lane & 1) != 0; });
    return found == warp.paths.end() ? nullptr : &*found;
}

Fault explain_partial_warp(const Warp& warp, const Path& waiting) {
    Lanes here = 0;
    for (const Path& path : warp.paths) {
        here |= path.at == waiting.at && path.frame == waiting.frame ? path.lanes : 0;
    }
    const unsigned absent = std::countr_one(here);
    const Path* const other = path_of_lane(warp, absent);
    const bool exists = (warp.all >> absent & 1) != 0;
    const Place elsewhere = other != nullptr ? other->at->site->place : Place();
    return {error("partial_warp",
                  fmt::format("{} is in a tensor-core operation, which needs all 32 lanes of its "
                              "warp, but lane {} {}",
                              warp.thread_name(std::countr_zero(here)), absent,
                              !exists            ? "does not exist"
                              : other == nullptr ? "has ended"
                                                 : "waits" + at(elsewhere)),
                  {waiting.at->site->place, exists ? elsewhere : warp.block.launch().place},
                  exists
                      ? "Put the call only under conditions that are the same for the whole warp."
                      : "Make the size of a block a multiple of 32.")};
}

Fault explain_missing_lane(const Warp& warp, const Path& waiting) {
    const unsigned waiter = std::countr_zero(waiting.lanes);
    const Lanes mask = member_mask(waiting, waiter);
    const Path* other = &waiting;
    unsigned absent = 0;
    for (Lanes named = mask & warp.live; named != 0; named &= named - 1) {
        absent = std::countr_zero(named);
        other = path_of_lane(warp, absent);
        if (other->state != Path::State::at_meeting || other->at->mode != waiting.at->mode ||
            ((member_mask(*other, absent) ^ mask) & warp.live) != 0) {
            break;
        }
    }
    const Place place = other->at->site->place;
    return {error("wrong_mask",
                  fmt::format("{} waits in {}, but lane {} never comes: it waits in {}{}",
                              warp.thread_name(waiter), meeting_name(*waiting.at, mask), absent,
                              other->state == Path::State::at_meeting
                                  ? meeting_name(*other->at, member_mask(*other, absent))
                                  : barrier_name(*other->at),
                              at(place)),
                  {waiting.at->site->place, place},
                  "Every lane that the mask names must make the same call with the same mask. Move "
                  "the call out of the branch, and let idle lanes pass a neutral value.")};
}

} // namespace

Fault Block::explain_split_barrier(const Barrier& barrier, const Warp& warp, const Op& op) const {
    return {
        error("divergent_barrier",
              fmt::format("not all threads reach this barrier: {} waits at {} here, but thread {} "
                          "waits at {}{}",
                          blame(barrier.first_thread), barrier_name(*barrier.op),
                          launch_.shape.threads.index_name(warp.first_thread()), barrier_name(op),
                          at(op.site->place)),
              {barrier.op->site->place, op.site->place},
              "Move the barrier out of the branch or loop that only some threads take.")};
}

Fault Block::explain_deadlock() const {
    for (const Warp& warp : warps_) {
        if (const Path* waiting = find_path(warp, Path::State::gathering)) {
            return explain_partial_warp(warp, *waiting);
        }
        if (const Path* waiting = find_path(warp, Path::State::at_meeting)) {
            return explain_missing_lane(warp, *waiting);
        }
    }
    if (const unsigned of_warpgroups = barriers_in_use_ >> barrier_count; of_warpgroups != 0) {
        const Barrier& barrier = barriers_[barrier_count + std::countr_zero(of_warpgroups)];
        return {error("partial_warp",
                      fmt::format("{} waits for wgmma, which needs all 128 threads of its "
                                  "warpgroup, and only {} come",
                                  blame(barrier.first_thread), barrier.arrived),
                      {barrier.op->site->place},
                      "A warpgroup is four warps, from a thread whose index is a multiple of 128. "
                      "Let all of them make the same calls.")};
    }
    const Barrier& barrier = barriers_[std::countr_zero(barriers_in_use_)];
    return {
        error("divergent_barrier",
              fmt::format("not all threads reach this barrier: {} waits here for {} threads, and "
                          "only {} come",
                          blame(barrier.first_thread),
                          barrier.expected != 0 ? barrier.expected : live_, barrier.arrived),
              {barrier.op->site->place},
              "All threads that a barrier counts must use it, with the same number.")};
}

// A wait at an mbarrier says more than one at the cluster's barrier.
Fault Cluster::explain_endless_wait() const {
    const Block* chosen = nullptr;
    for (const Block& block : blocks_) {
        if (stops_[block.rank_in_cluster()] == Block::Stop::polling &&
            (chosen == nullptr || chosen->activity.failed_wait.barrier == 0)) {
            chosen = &block;
        }
    }
    const unsigned thread = chosen->activity.failed_wait.thread;
    const std::uintptr_t barrier = chosen->activity.failed_wait.barrier;
    const auto endless = [&](const std::string& what, const char* advice) -> Fault {
        std::vector<Place> places = {chosen->activity.failed_wait.op->site->place};
        if (barrier != 0) {
            const Block::BarrierUses& sites = chosen->barrier_uses[barrier];
            places.insert(places.end(), {sites.bytes, sites.arrival, sites.start});
        }
        return {error("endless_wait", chosen->blame(thread) + " waits for ever " + what, places,
                      advice)};
    };
    if (barrier == 0) {
        return endless("at the cluster's barrier, to which not all threads come",
                       "Every thread of every block in the cluster must reach it.");
    }
    const MemoryBarrier state = *std::bit_cast<const MemoryBarrier*>(barrier);
    if (const std::int64_t bytes = state.bytes; bytes != 0 && (state.pending == 0 || bytes < 0)) {
        return endless(
            fmt::format("at an mbarrier that has got {} {} bytes than it expects", std::abs(bytes),
                        bytes > 0 ? "fewer" : "more"),
            "In each phase, expect exactly the bytes of the copies that name this barrier.");
    }
    const unsigned expected = state.expected, come = expected - state.pending;
    return endless(fmt::format("at an mbarrier that has had {} of its {} arrivals", come, expected),
                   come == 0
                       ? "Check that the wait is for the right phase: its parity starts at 0, "
                         "and flips each time that the barrier is used."
                       : "Initialise the barrier with the number of arrivals in one phase.");
}

void Block::check_grid_barrier() const {
    const Place place = barrier_place();
    if (!launch_.shape.is_cooperative) {
        throw Fault{
            error("grid_barrier",
                  blame(barriers_[0].first_thread) + " calls grid.sync() in an ordinary launch",
                  {place, launch_.place}, "Start the kernel with cudaLaunchCooperativeKernel."),
            cudaErrorLaunchFailure, FaultKind::crash};
    }
    // On a GPU, a block's first thread signs in for all of it.
    if ((warps_[0].live & 1) == 0) {
        throw Fault{error("grid_barrier", blame(0) + " has ended without reaching this grid.sync()",
                          {place}, "Every thread must reach it, so do not return before it.")};
    }
}

void Block::warn_of_ended_threads(const Barrier& barrier) const {
    const Place place = barrier.op->site->place;
    if (live_ == launch_.shape.threads.volume() || place.line == 0) {
        return;
    }
    report().add_once({"skipped_barrier", place}, [&] {
        const Warp& warp =
            *std::ranges::find_if(warps_, [](const Warp& one) { return one.live != one.all; });
        return warning(
            "skipped_barrier",
            fmt::format("not all threads reach this barrier: {} has ended without reaching the {}",
                        warp.thread_name(std::countr_one(warp.live)), barrier_name(*barrier.op)),
            {place},
            "A GPU does not wait for it, but whatever it would have written for the others "
            "is missing. Let every thread reach the barrier, and put only the work under "
            "the condition.");
    });
}

std::string describe_part(Region part, Region whole, const std::string& name) {
    const auto offset = static_cast<std::intptr_t>(part.start - whole.start);
    if (part.size == whole.size && offset == 0) {
        return name;
    }
    const auto size = static_cast<std::intptr_t>(part.size);
    if (size > 1 && offset % size == 0 && whole.size % part.size == 0) {
        return fmt::format("element {} of {} ({} elements of {} bytes)", offset / size, name,
                           whole.size / part.size, size);
    }
    const std::string bytes = size == 1 ? fmt::format("byte {}", offset)
                                        : fmt::format("bytes {} to {}", offset, offset + size - 1);
    return fmt::format("{} of {} ({} bytes)", bytes, name, whole.size);
}

std::string bounds_advice(Region range, Region whole) {
    return static_cast<std::intptr_t>(range.start - whole.start) < 0
               ? "The index is negative. Test it before use, and compute a product that may pass "
                 "2^31 in 64 bits."
               : "Let only threads whose index is below the size touch it, or make it larger.";
}

} // namespace gpulab::emulator
