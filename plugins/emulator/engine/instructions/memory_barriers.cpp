#include "memory_barriers.h"

#include "families.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

constexpr u32 most_arrivals = (1 << 20) - 1;

// The mode of these instructions. Their slots are the address, the result, and up to two numbers.
struct BarrierMode {
    ptx::Space space;
    bool option = false; // an arrival drops out, or a wait is given a parity
    bool releases = false;
    AsyncKind ending = AsyncKind::none;

    static BarrierMode of(const Op& op) { return std::bit_cast<BarrierMode>(op.mode); }
};

// Calls `visit(lanes, barrier, uses)` for each barrier that the lanes name. To the checks, any use
// reads what the initialisation wrote.
template <class Visit>
void for_each_barrier(const Op& op, Warp& warp, const u64* pointers, Lanes lanes, ptx::Space space,
                      Action action, Visit visit) {
    for (Reach reach; lanes != 0; lanes &= ~reach.lanes) {
        const int first = std::countr_zero(lanes);
        Lanes same = 0;
        for_each_lane(lanes,
                      [&](int lane) { same |= Lanes{pointers[lane] == pointers[first]} << lane; });
        find_reach(reach, op, warp, pointers, same, AccessMode::plain(8, space), true);
        if (reach.memory == nullptr || reach.memory->kind != Memory::Kind::shared) {
            stop_thread(op, warp, first, "trap", "uses an mbarrier that is not in shared memory",
                        "Declare it __shared__.");
        }
        auto& barrier = *std::bit_cast<MemoryBarrier*>(reach.addresses[first]);
        if (action == Action::load && std::bit_cast<u64>(barrier) == poison_word) {
            stop_thread(
                op, warp, first, "unwritten", "uses an mbarrier that is not initialised yet",
                reach.memory->owner == &warp.block
                    ? "Let one thread initialise it, and then call __syncthreads()."
                    : "Let one thread of its block initialise it, and then call cluster.sync().");
        }
        if (warp.block.is_checked()) {
            announce(warp, {op,
                            warp.block,
                            warp.index,
                            1U << first,
                            action,
                            {},
                            8,
                            reach.memory,
                            reach.addresses.data(),
                            false,
                            nullptr,
                            1U << first,
                            AsyncKind::none,
                            -1,
                            true});
        }
        visit(same, barrier, reach.memory->owner->barrier_uses[reach.addresses[first]]);
    }
}

std::uintptr_t address_of(const MemoryBarrier& barrier) {
    return reinterpret_cast<std::uintptr_t>(&barrier);
}

void count_down(const Op& op, Warp& warp, unsigned lane, MemoryBarrier& barrier, u32 arrivals,
                s32 bytes) {
    if (arrivals > barrier.pending) {
        stop_thread(
            op, warp, lane, "trap",
            fmt::format("arrives at an mbarrier that has had all its {} arrivals, in a phase that "
                        "has not ended",
                        u64{barrier.expected}),
            barrier.bytes != 0
                ? "Expect the bytes before the last arrival, and exactly those of the copies."
                : "Initialise the barrier with the number of arrivals in one phase.");
    }
    barrier.bytes += bytes;
    barrier.pending -= arrivals;
    warp.block.activity.has_made_progress = true;
    if (barrier.pending == 0 && barrier.bytes == 0) {
        barrier.phase ^= 1;
        barrier.pending = barrier.expected;
        if (warp.block.is_checked()) {
            notify(PhaseEnds{address_of(barrier)});
        }
    }
}

const Op* initialise_barrier(const Op& op, Warp& warp) {
    for_each_barrier(
        op, warp, warp.values<u64>(op.slots[0]), warp.lanes, BarrierMode::of(op).space,
        Action::store, [&](Lanes lanes, MemoryBarrier& barrier, Block::BarrierUses& uses) {
            const int lane = std::countr_zero(lanes);
            const u32 count = warp.values<u32>(op.slots[2])[lane];
            if (count == 0 || count > most_arrivals) {
                stop_thread(op, warp, lane, "trap",
                            fmt::format("initialises an mbarrier for {} arrivals", count),
                            "Give it the number of arrivals in one phase, which is at least 1.");
            }
            barrier = {0, count, count};
            uses = {op.site->place};
            if (warp.block.is_checked()) {
                notify(PhasesStart{address_of(barrier)});
            }
        });
    return &op + 1;
}

// The numbers are the arrivals, and the bytes to expect. The result is the barrier as it was.
const Op* arrive_at_barrier(const Op& op, Warp& warp) {
    const BarrierMode mode = BarrierMode::of(op);
    for_each_barrier(op, warp, warp.values<u64>(op.slots[0]), warp.lanes, mode.space, Action::load,
                     [&](Lanes lanes, MemoryBarrier& barrier, Block::BarrierUses& uses) {
                         if (mode.releases && warp.block.is_checked()) {
                             notify(Arrival{op, warp, lanes, address_of(barrier), mode.ending});
                         }
                         for_each_lane(lanes, [&](int lane) {
                             const u32 arrivals = warp.values<u32>(op.slots[2])[lane];
                             const s32 bytes = warp.values<s32>(op.slots[3])[lane];
                             (bytes != 0 ? uses.bytes : uses.arrival) = op.site->place;
                             warp.values<u64>(op.slots[1])[lane] = std::bit_cast<u64>(barrier);
                             barrier.expected -= mode.option ? arrivals : 0;
                             count_down(op, warp, lane, barrier, arrivals, bytes);
                         });
                     });
    return &op + 1;
}

// The number is a parity, or what an arrival gave.
const Op* test_barrier(const Op& op, Warp& warp) {
    const BarrierMode mode = BarrierMode::of(op);
    Lanes passing = 0;
    for_each_barrier(
        op, warp, warp.values<u64>(op.slots[0]), warp.lanes, mode.space, Action::load,
        [&](Lanes lanes, const MemoryBarrier& barrier, Block::BarrierUses& /*uses*/) {
            for_each_lane(lanes, [&](int lane) {
                const u64 given = warp.values<u64>(op.slots[2])[lane];
                passing |=
                    Lanes{barrier.phase !=
                          (mode.option ? given & 1 : std::bit_cast<MemoryBarrier>(given).phase)}
                    << lane;
            });
            if (const Lanes waiting = lanes & ~passing; waiting != 0) {
                // One whose bytes do not add up is the likeliest cause, if the wait never ends.
                if (Block::Activity::Wait& wait = warp.block.activity.failed_wait;
                    wait.barrier == 0 || barrier.bytes != 0) {
                    wait = {&op, warp.thread(std::countr_zero(waiting)), address_of(barrier)};
                }
                warp.give_way();
            } else if (warp.block.is_checked()) {
                notify(PhasePassed{op, warp, lanes, address_of(barrier)});
            }
        });
    warp.block.activity.has_made_progress |= passing != 0;
    set_predicate(warp.predicate(op.slots[1]), warp.lanes, passing);
    return &op + 1;
}

void emit_barrier_use(Decoder& d, Handler handler, std::size_t address, BarrierMode mode,
                      Slot result, Slot first, Slot second = 0) {
    d.add_details(d.emit(handler, {d.pointer(d.operand(address)), result, first, second},
                         std::bit_cast<u32>(mode)))
        .text = "An mbarrier is a uint64_t, so give it an offset that is a multiple of 8 bytes.";
}

void decode_memory_barrier(Decoder& d) {
    d.needs(80);
    const ptx::Space space = read_access_mode(d).space;
    d.ignore({"b64", "noComplete"});
    const Slot zero = d.constant(0, b32), one = d.constant(1, b32);
    const bool expects_bytes = d.has("expect_tx");
    if (const int kind = d.choice({"arrive", "arrive_drop"}, -1); kind >= 0) {
        const Slot given = d.operand_count() > 2 ? d.source(2, b32) : one;
        emit_barrier_use(d, arrive_at_barrier, 1, {space, kind == 1, true}, d.result(b64),
                         expects_bytes ? one : given, expects_bytes ? given : zero);
    } else if (expects_bytes) {
        emit_barrier_use(d, arrive_at_barrier, 0, {space}, d.temporary(), zero, d.source(1, b32));
    } else if (d.has("complete_tx")) {
        const Slot negated = d.temporary();
        d.emit(slow([](u32 a) { return 0 - a; }), {negated, d.source(1, b32)});
        emit_barrier_use(d, arrive_at_barrier, 0, {space, false, true}, d.temporary(), zero,
                         negated);
    } else if (d.has("init")) {
        emit_barrier_use(d, initialise_barrier, 0, {space}, 0, d.source(1, b32));
    } else if (d.has("test_wait") || d.has("try_wait")) {
        emit_barrier_use(d, test_barrier, 1, {space, d.has("parity")}, d.result(pred),
                         d.source(2, b64));
    } else if (d.has("pending_count")) {
        d.emit_simple(
            slow([](u64 state) -> u32 { return std::bit_cast<MemoryBarrier>(state).pending; }), b32,
            {b64});
    } else {
        require(d.has("inval"));
    }
}

} // namespace

void complete_bytes(const Op& op, Warp& warp, u64 barrier, u32 bytes) {
    LaneArray<u64> pointers;
    pointers.fill(barrier);
    for_each_barrier(op, warp, pointers.data(), 1U << warp.issuer, ptx::Space::shared, Action::load,
                     [&](Lanes lane, MemoryBarrier& found, Block::BarrierUses& /*uses*/) {
                         if (warp.block.is_checked()) {
                             notify(
                                 Arrival{op, warp, lane, address_of(found), AsyncKind::bulk_load});
                         }
                         count_down(op, warp, warp.issuer, found, 0, -static_cast<s32>(bytes));
                     });
}

// Without .noinc it raises the count by the arrival that it makes.
void decode_arrival_of_copies(Decoder& d) {
    d.ignore({"b64"});
    emit_barrier_use(d, arrive_at_barrier, 0, {d.space(), false, true, AsyncKind::copy},
                     d.temporary(), d.constant(d.has("noinc") ? 1 : 0, b32), d.constant(0, b32));
}

InstructionTable memory_barrier_instructions() {
    return {{"mbarrier", decode_memory_barrier}};
}

} // namespace gpulab::emulator
