#include "races.h"

#include "history.h"
#include "ordering.h"

#include "../engine/block.h"
#include "../engine/debug_info.h"
#include "../engine/report.h"

#include <fmt/format.h>

#include <set>

namespace gpulab::emulator {

// A conflict, with all that is needed to explain it.
struct Races::Pair {
    const LaneAccess& access;
    Record earlier;
    bool earlier_wrote;
    bool is_update; // both threads read the place, on the same line, to write it back
    const Launch* launch;
    std::uint64_t block;
    std::uint64_t earlier_block;
    Order order;
    Ordering::Signal signal;
    std::optional<Place> narrow_fence;

    unsigned thread() const { return access.thread(); }
    bool earlier_is(Record flag) const { return (earlier & flag) != 0; }
    bool crosses_blocks() const { return block != earlier_block; }
    bool crosses_warps() const {
        return crosses_blocks() ||
               thread() / hardware::warp_size != record::thread_of(earlier) / hardware::warp_size;
    }
    // Whether the program seems to order the two by a flag or a lock.
    bool is_signalled() const {
        const bool is_this_atomic =
            access.is_atomic() && ((signal.write ^ access.record) & record::site_mask) == 0;
        return !is_this_atomic && signal.write / record::epoch >= earlier / record::epoch &&
               signal.write != earlier && (signal.is_flag || (crosses_blocks() && !is_update));
    }

    Finding finding(Severity severity, FindingKind kind, const std::string& problem,
                    std::string advice, Place other = {}) const {
        struct Side {
            std::string thread;
            std::string verb;
            Place place;
        };
        Side first{access.whole.block.blame(thread()), access.verb(), access.place()};
        Side second{launch->thread_name(earlier_block, record::thread_of(earlier)),
                    earlier_wrote ? "writes" : "reads", record::site_of(earlier).place};
        // Within a block, it is the read that gets a wrong value, whichever came first here.
        if (severity == Severity::error && !earlier_wrote && !crosses_blocks()) {
            std::swap(first, second);
        }
        return finding_of(severity, kind,
                          fmt::format("{} {} {}, which {} {}{}, and {}", first.thread, first.verb,
                                      describe_part(access.range(), access.area, access.area.name),
                                      second.thread, second.verb, at(second.place), problem),
                          {first.place, second.place, other}, std::move(advice));
    }

    void warn(FindingKind kind, const char* problem, const char* advice) const {
        if (!access.whole.op.site->is_in_library || !record::site_of(earlier).is_in_library) {
            report().add_once({kind, access.place(), record::site_of(earlier).place},
                              [&] { return finding(Severity::warning, kind, problem, advice); });
        }
    }

    bool is_certain_among_locks(const Conflict& conflict) const;
    bool takes_turns() const;
    std::optional<Finding> missing_handover() const;
    Finding missing_fence() const;
    Finding missing_barrier() const;
    Finding explain() const;
};

Finding Races::Pair::missing_fence() const {
    if (narrow_fence && crosses_blocks()) {
        return finding(
            Severity::error, "race", "the fence between them reaches only its own block",
            "Use __threadfence() in place of __threadfence_block(), and atomics without _block.",
            *narrow_fence);
    }
    return finding(Severity::error, "race",
                   "the flag between them orders nothing: a __threadfence() is missing",
                   "Call __threadfence() after the first access and before the flag is set, and "
                   "again after the flag is read.",
                   record::site_of(signal.write).place);
}

// Where warps pass data through mbarriers, a barrier for the whole block is no cure.
std::optional<Finding> Races::Pair::missing_handover() const {
    if (crosses_blocks() || !crosses_warps() || !access.area.is_shared) {
        return std::nullopt;
    }
    const unsigned other = record::thread_of(earlier);
    const Ordering::Handover &giver = ordering().handover_of(other),
                             &taker = ordering().handover_of(thread());
    if (giver.arrival > earlier && taker.wait >= giver.arrival &&
        (giver.arriving >> other % hardware::warp_size & 1) == 0) {
        return finding(
            Severity::error, "race",
            fmt::format("the arrival{} is another lane's, which does not wait for it",
                        at(giver.place)),
            "Call __syncwarp() before one lane arrives for its warp, or let every lane arrive.",
            giver.place);
    }
    if ((giver.arrival | giver.wait) == 0 && (taker.arrival | taker.wait) == 0) {
        return std::nullopt;
    }
    return finding(
        Severity::error, "race", "no phase of an mbarrier lies between them",
        "Let the first thread arrive after its access, and the second wait for that phase "
        "before its own. A buffer that is used again needs a second barrier, which says "
        "that it is free.");
}

Finding Races::Pair::missing_barrier() const {
    const auto missing = [&](const char* barrier, const std::string& advice) {
        return finding(Severity::error, "race",
                       fmt::format("nothing orders the two: {} is missing between them", barrier),
                       advice);
    };
    const bool is_one_line =
        source_line(access.place()).number != 0 &&
        source_line(access.place()) == source_line(record::site_of(earlier).place);
    const std::string split =
        is_one_line ? "Read into a local variable on one line, and write on another. " : "";
    // Two threads of a small cooperative grid share a block, where those of a larger one would not.
    if (launch->shape.is_cooperative && !access.area.is_shared) {
        return missing("a grid.sync()",
                       split + "Put a grid.sync() between the two, where every thread reaches it.");
    }
    if (crosses_blocks() && access.area.is_shared) {
        return missing(
            "a cluster.sync()",
            "__syncthreads() waits only within a block. Put a cluster.sync() between the "
            "two, where every thread of the cluster reaches it.");
    }
    if (crosses_blocks()) {
        return missing(
            "the end of a launch",
            "Blocks cannot wait for each other: __syncthreads() waits only within a block. "
            "Put the two accesses in separate launches, or write to a second array.");
    }
    if (crosses_warps()) {
        return missing("a __syncthreads()",
                       split + "Put a __syncthreads() between the two, where every thread of the "
                               "block reaches it. In a loop, the next round counts too.");
    }
    return missing("a __syncwarp()",
                   split +
                       (order == Order::in_step
                            ? "A shuffle, a vote or a tensor-core call orders no memory. "
                            : "The lanes of a warp need not move in step. ") +
                       "Put a __syncwarp() between the two, where all lanes reach it.");
}

// In a tree or a scan, each thread has a place of its own in each round of a loop.
bool Races::Pair::takes_turns() const {
    const Access& whole = access.whole;
    std::set<std::uintptr_t> places;
    hardware::for_each_lane(whole.lanes, [&](int lane) { places.insert(whole.addresses[lane]); });
    const bool is_unrolled = std::ranges::count_if(whole.block.program().ops, [&](const Op& op) {
                                 return op.site == whole.op.site && op.run == whole.op.run;
                             }) > 1;
    return !crosses_blocks() && (whole.op.site->is_in_loop || is_unrolled) && places.size() > 1 &&
           std::ssize(places) == std::popcount(whole.lanes);
}

Finding Races::Pair::explain() const {
    if (is_signalled()) {
        return missing_fence();
    }
    if (std::optional<Finding> race = missing_handover()) {
        return *race;
    }
    // A write to shared memory above the read refills a tile in the next round of a loop.
    const DebugLine read = source_line(access.place());
    const DebugLine write = source_line(record::site_of(earlier).place);
    const bool is_refill =
        access.area.is_shared && write.path == read.path && write.number < read.number;
    if (is_update && takes_turns()) {
        Finding race = missing_barrier();
        race.advice += " If both may update it in the same round, make that atomic instead.";
        return race;
    }
    if (is_update && !is_refill) {
        return finding(
            Severity::error, "race", "nothing orders the two: the update must be atomic",
            "Use an atomic function, such as atomicAdd, or give each thread a place of its own.");
    }
    return missing_barrier();
}

namespace {

// Both threads read the place with one instruction, to write it back.
bool is_update(const Conflict& conflict) {
    const auto& [access, earlier, earlier_wrote, reads] = conflict;
    const auto are_same_site = [](Record a, Record b) {
        return ((a ^ b) & record::site_mask) == 0;
    };
    if (!access.writes) {
        return (earlier & (record::after_read | record::atomic)) == record::after_read &&
               std::ranges::any_of(reads, [&](Record read) {
                   return are_same_site(read, access.record) &&
                          record::thread_of(read) == record::thread_of(earlier);
               });
    }
    // The lanes of a warp all read before any of them writes.
    int writers = 0;
    hardware::for_each_lane(access.whole.lanes, [&](int lane) {
        writers += access.whole.addresses[lane] == access.range().start ? 1 : 0;
    });
    return writers > 1 && reads[1] != 0 &&
           record::thread_of(reads[1]) / hardware::warp_size == access.whole.warp &&
           are_same_site(reads[0], reads[1]);
}

} // namespace

// A library's own kernel is taken to be right, since it may rely on more than CUDA promises.
void Races::on(const Conflict& conflict) {
    const auto& [access, earlier, earlier_wrote, reads] = conflict;
    if (!ordering().is_in_launch(earlier) ||
        (access.place().line == 0 && record::site_of(earlier).place.line == 0)) {
        return;
    }
    const unsigned thread = record::thread_of(access.record);
    const Order order = ordering().order_of(earlier, thread);
    if (order == Order::certain) {
        return;
    }
    const Pair pair{access,
                    earlier,
                    earlier_wrote,
                    is_update(conflict),
                    &access.whole.block.launch(),
                    access.whole.block.rank(),
                    ordering().block_of(earlier),
                    order,
                    ordering().last_signal(thread),
                    ordering().narrow_fence_after(earlier)};
    if ((earlier & access.record & record::strong) != 0) {
        judge_strong(pair, conflict);
    } else if (!pair.earlier_is(record::strong) || !ordering().has_looked_since(earlier, thread)) {
        judge_plain(pair);
    }
}

// Volatile data may be a flag of its own, which a thread polls or answers. And a look at it from
// outside a lock may only decide whether to take that.
bool Races::Pair::is_certain_among_locks(const Conflict& conflict) const {
    const bool are_both_locked =
        ordering().is_under_lock(earlier) && ordering().is_under_lock(access.record);
    if (access.writes && earlier_wrote) {
        const bool has_read_it = std::ranges::any_of(conflict.reads, [&](Record read) {
            return read > earlier && record::thread_of(read) == thread();
        });
        return are_both_locked ||
               (!has_read_it && ((earlier ^ access.record) & record::site_mask) != 0);
    }
    const Record read = access.writes ? earlier : access.record,
                 write = access.writes ? access.record : earlier;
    return are_both_locked || (!record::site_of(read).is_in_loop &&
                               !ordering().is_under_lock(write) && ordering().has_fences());
}

// Strong accesses are how threads signal, so most that meet are meant to.
void Races::judge_strong(const Pair& pair, const Conflict& conflict) {
    const LaneAccess& access = pair.access;
    if (pair.order != Order::none) {
        return;
    }
    if (access.is_atomic() && pair.earlier_is(record::atomic)) {
        if (pair.crosses_blocks()) {
            report().fail({pair.finding(
                Severity::error, "race", "one of the two is atomic only within its block",
                access.whole.op.site->is_in_library
                    ? "Give it cuda::thread_scope_device, since several blocks use this memory."
                    : "Use the atomic functions without _block on memory that several blocks "
                      "use.")});
        }
        return;
    }
    const bool are_volatile = !access.is_atomic() && !pair.earlier_is(record::atomic);
    if (are_volatile && !pair.crosses_warps() && !ordering().has_fences()) {
        pair.warn(
            "lockstep", "only the lanes moving in step orders the two",
            "GPUs since 2017 do not promise that, even with volatile. Put a __syncwarp() between "
            "each step's reads and writes, or use __shfl_down_sync.");
    } else if (ordering().has_locks() &&
               (are_volatile || (access.writes && !access.is_atomic() && pair.earlier_wrote))) {
        // Where atomics make the flags and locks, what is volatile is the data that they guard.
        const char* const problem = "nothing orders the two: volatile does not";
        const char* const advice = "Guard both with the same lock or flag, with a __threadfence() "
                                   "after taking it and before giving it up.";
        if (pair.is_certain_among_locks(conflict)) {
            report().fail({pair.narrow_fence && pair.crosses_blocks()
                               ? pair.missing_fence()
                               : pair.finding(Severity::error, "race", problem, advice)});
        } else {
            pair.warn("race", problem, advice);
        }
    }
}

void Races::judge_plain(const Pair& pair) {
    const LaneAccess& access = pair.access;
    if (held_ && !pair.crosses_warps()) {
        return;
    }
    if (pair.order == Order::observed) {
        if (!access.is_strong() && !access.writes) {
            pair.warn("race", "no fence follows the read of the flag between them",
                      "A GPU may answer from a stale cache. Call __threadfence() after reading the "
                      "flag or taking the lock.");
        }
    } else if (access.writes ? access.is_strong() && !pair.earlier_wrote
                             : pair.earlier_is(record::strong)) {
        pair.warn("race", "nothing orders the two",
                  "That is right only if an out-of-date value will do. For the final value, put a "
                  "barrier or the end of a launch between them.");
    } else if (access.writes && pair.earlier_wrote &&
               ((pair.earlier ^ access.record) & record::site_mask) == 0) {
        pair.warn("race", "nothing orders the two",
                  "That is right only if either value will do. Otherwise give each thread its own "
                  "index, or use an atomic function.");
    } else if (pair.order == Order::in_step && !pair.earlier_wrote) {
        pair.warn("race",
                  "only a shuffle, a vote or a tensor-core call lies between them, which orders no "
                  "memory",
                  "Put a __syncwarp() between the two.");
    } else if (pair.crosses_warps()) {
        held_.reset();
        report().fail({pair.explain()});
    } else {
        held_ = pair.explain();
    }
}

// If a fault has ended the block, this race may be its cause.
void Races::on(const BlockEnds& /*event*/) {
    if (std::optional<Finding> race = std::exchange(held_, std::nullopt)) {
        report().sticky_error() == cudaSuccess ? report().fail({*race}) : report().add(*race);
    }
}

} // namespace gpulab::emulator
