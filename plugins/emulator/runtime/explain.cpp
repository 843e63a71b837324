// The part of Block that explains why its threads cannot go on, or should not count on it.
#include "block.h"

#include "stray_access.h"

#include <fmt/format.h>

#include <csignal>

namespace gpulab::emulator {
namespace {

const char* barrier_name(int kind) {
    constexpr const char* names[] = {"__syncthreads()", "block.sync()", "grid.sync()"};
    return names[kind];
}

std::string collective_name(const Collective& call) {
    constexpr const char* names[] = {"__syncwarp()", "a shuffle", "a vote", "a match"};
    const bool reduces = call.operation >= std::ssize(names);
    return fmt::format("{} with mask {:#010x}",
                       reduces ? "a warp reduction" : names[call.operation], call.mask);
}

} // namespace

Fault Block::explain_split_barrier(int kind, Place place) const {
    return {error(
        "divergent_barrier",
        fmt::format("not all threads reach this barrier: {} waits at {} here, but thread {} "
                    "waits at {}{}",
                    thread_name(barrier_.first), barrier_name(barrier_.kind),
                    launch_.shape.threads.index_name(thread()), barrier_name(kind), at(place)),
        {barrier_.place, place},
        "Move the barrier out of the branch or loop that only some threads take.")};
}

Fault Block::explain_ordinary_launch(Place place) const {
    return {error("grid_barrier", thread_name() + " calls grid.sync() in an ordinary launch",
                  {place, launch_.place}, "Start the kernel with cudaLaunchCooperativeKernel."),
            cudaErrorLaunchFailure, Harm::crash};
}

Fault Block::explain_ended_leader() const {
    return {error("grid_barrier", thread_name(0) + " has ended without reaching this grid.sync()",
                  {barrier_.place}, "Every thread must reach it, so do not return before it.")};
}

Fault Block::explain_missing_caller(const Collective& call) const {
    return {error("wrong_mask",
                  fmt::format("{} is in {}, which omits its own lane {}", thread_name(),
                              collective_name(call), lane()),
                  {call.place}, "The mask must name every lane that makes the call.")};
}

// A barrier opens once all live threads are at it, so some thread here waits for lanes of its warp.
Fault Block::explain_deadlock() const {
    const Warp& warp = *std::ranges::find_if(warps_, &Warp::waiting);
    const unsigned waiter = std::countr_zero(warp.waiting);
    const Collective& call = warp.calls[waiter];
    unsigned absent = 0;
    const auto in_collective = [&] { return (warp.waiting >> absent & 1) != 0; };
    for (unsigned named = call.mask & warp.live; named != 0; named &= named - 1) {
        absent = std::countr_zero(named);
        const Collective& other = warp.calls[absent];
        if (!in_collective() || other.operation != call.operation ||
            ((other.mask ^ call.mask) & warp.live) != 0) {
            break;
        }
    }
    const Place other = in_collective() ? warp.calls[absent].place : barrier_.place;
    return {error("wrong_mask",
                  fmt::format("{} waits in {}, but lane {} never comes: it waits in {}{}",
                              thread_name(warp.threads[waiter].index.rank), collective_name(call),
                              absent,
                              in_collective() ? collective_name(warp.calls[absent])
                                              : barrier_name(barrier_.kind),
                              at(other)),
                  {call.place, other},
                  "Every lane that the mask names must make the same call with the same mask. Move "
                  "the call out of the branch, and let idle lanes pass a neutral value.")};
}

Fault Block::explain_crash() const {
    if (crash_.signal == SIGFPE) {
        return {error("division_by_zero",
                      thread_name() + " divides an integer by zero, or the smallest one by -1",
                      {crash_.code},
                      "Test the divisor first: a GPU would go on with an undefined value.")};
    }
    if (fiber_->overflowed_at(crash_.address)) {
        return {error("stack_overflow",
                      fmt::format("{} overflows its stack of {} KiB", thread_name(),
                                  Fiber::stack_bytes >> 10),
                      {crash_.code, {launch_.kernel->code.file, launch_.kernel->code.line}},
                      "Look for a large local array or endless recursion."),
                cudaErrorIllegalAddress, Harm::corruption};
    }
    return {explain_stray_access(*this, {crash_.address, 1}, "touches", crash_.code),
            cudaErrorIllegalAddress, Harm::corruption};
}

void Block::warn_of_ended_threads() const {
    if (live_ == threads_.size()) {
        return;
    }
    report().add_once({"skipped_barrier", barrier_.place}, [&] {
        const Thread& ended = *std::ranges::find(threads_, nullptr, &Thread::fiber);
        return warning(
            "skipped_barrier",
            fmt::format("not all threads reach this barrier: {} has ended without "
                        "reaching the {}",
                        thread_name(ended.index.rank), barrier_name(barrier_.kind)),
            {barrier_.place},
            "A GPU does not wait for it, but whatever it would have written for the others "
            "is missing. Let every thread reach the barrier, and put only the work under "
            "the condition.");
    });
}

void Block::warn_of_absent_source(unsigned lane) const {
    const Collective& call = warp_->calls[lane];
    report().add_once({"absent_lane", call.place}, [&] {
        return warning(
            "absent_lane",
            fmt::format("{} shuffles from lane {}, which takes no part",
                        thread_name(warp_->threads[lane].index.rank), call.source),
            {call.place},
            "The value is undefined and must not be used. Let all 32 lanes take part, with "
            "a neutral value for the idle ones.");
    });
}

void Block::warn_of_active_mask(const Collective& call) const {
    report().add_once({"active_mask", call.place}, [&] {
        return warning(
            "active_mask",
            fmt::format("the mask {:#010x} of this call comes from __activemask(){}, in "
                        "code that only some lanes run",
                        call.mask, at(warp_->active_at)),
            {call.place, warp_->active_at},
            "A GPU may split those lanes into several groups. If all of them must take "
            "part, make the mask before the branch: __ballot_sync(0xffffffff, condition).");
    });
}

} // namespace gpulab::emulator
