// Explains why threads cannot go on, or should not count on it.
#include "block.h"
#include "instructions/meetings.h"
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

Fault explain_missing_lane(const Warp& warp, const Path& waiting) {
    const unsigned waiter = std::countr_zero(waiting.lanes);
    const Lanes mask = member_mask(waiting, waiter);
    const Path* other = &waiting;
    unsigned absent = 0;
    for (Lanes named = mask & warp.live; named != 0; named &= named - 1) {
        absent = std::countr_zero(named);
        other = &*std::ranges::find_if(
            warp.paths, [&](const Path& path) { return (path.lanes >> absent & 1) != 0; });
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
                          thread_name(barrier.first_thread), barrier_name(*barrier.op),
                          launch_.shape.threads.index_name(warp.first_thread()), barrier_name(op),
                          at(op.site->place)),
              {barrier.op->site->place, op.site->place},
              "Move the barrier out of the branch or loop that only some threads take.")};
}

Fault Block::explain_deadlock() const {
    for (const Warp& warp : warps_) {
        if (const Path* waiting = find_path(warp, Path::State::at_meeting)) {
            return explain_missing_lane(warp, *waiting);
        }
    }
    const Barrier& barrier = barriers_[std::countr_zero(barriers_in_use_)];
    return {
        error("divergent_barrier",
              fmt::format("not all threads reach this barrier: {} waits here for {} threads, and "
                          "only {} come",
                          thread_name(barrier.first_thread),
                          barrier.expected != 0 ? barrier.expected : live_, barrier.arrived),
              {barrier.op->site->place},
              "All threads that a barrier counts must use it, with the same number.")};
}

void Block::check_grid_barrier() const {
    const Place place = barrier_place();
    if (!launch_.shape.is_cooperative) {
        throw Fault{error("grid_barrier",
                          thread_name(barriers_[0].first_thread) +
                              " calls grid.sync() in an ordinary launch",
                          {place, launch_.place},
                          "Start the kernel with cudaLaunchCooperativeKernel."),
                    cudaErrorLaunchFailure, Harm::crash};
    }
    // On a GPU, a block's first thread signs in for all of it.
    if ((warps_[0].live & 1) == 0) {
        throw Fault{error("grid_barrier",
                          thread_name(0) + " has ended without reaching this grid.sync()", {place},
                          "Every thread must reach it, so do not return before it.")};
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
