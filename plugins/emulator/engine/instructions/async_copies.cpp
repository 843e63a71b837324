// Copies that go on beside a thread, and the barriers in memory that wait for them. Here each copy
// is made at once.
#include "accesses.h"

namespace gpulab::emulator {
namespace {

using ptx::Space;

// An mbarrier. A phase ends when no arrival and no byte is outstanding.
struct MemoryBarrier {
    s64 bytes : 22;
    u64 pending : 20;
    u64 expected : 20;
    u64 unused : 1;
    u64 phase : 1;
};

// What an instruction does to one. Its slots are the address, the result, and these three numbers.
enum : u8 { arrives, drops, initialises, tests_state, tests_parity };
enum { arrivals_slot = 2, bytes_slot, state_slot };

const Op* use_barrier(const Op& op, Warp& warp) {
    const u8 kind = AccessMode::of(op).own;
    const auto change = [&](unsigned lane, u64 old) {
        const u32 count = warp.values<u32>(op.slots[arrivals_slot])[lane];
        auto barrier = kind == initialises ? MemoryBarrier{0, count, count}
                                           : std::bit_cast<MemoryBarrier>(old);
        if (kind <= drops) {
            barrier.bytes += warp.values<s32>(op.slots[bytes_slot])[lane];
            barrier.expected -= kind == drops ? count : 0;
            barrier.pending -= count;
            if (barrier.pending == 0 && barrier.bytes == 0) {
                barrier.phase ^= 1;
                barrier.pending = barrier.expected;
            }
        }
        return std::bit_cast<u64>(barrier);
    };
    const Action action = kind >= tests_state   ? Action::load
                          : kind == initialises ? Action::store
                                                : Action::update;
    const LaneArray<u64> old = update_atomically(op, warp, action, std::cref(change));
    if (kind < tests_state) {
        set_lanes(warp.values<void>(op.slots[1]), warp.lanes, old.data());
        return &op + 1;
    }
    for_each_lane(warp.lanes, [&](int lane) {
        const u64 given = warp.values<u64>(op.slots[state_slot])[lane];
        const u64 phase =
            kind == tests_parity ? given & 1 : std::bit_cast<MemoryBarrier>(given).phase;
        const bool has_ended = std::bit_cast<MemoryBarrier>(old[lane]).phase != phase;
        set_predicate(warp.predicate(op.slots[1]), 1U << lane, has_ended ? all_lanes : 0);
    });
    return &op + 1;
}

struct BarrierUse {
    u8 kind;
    Slot result;
    Slot arrivals;
    Slot bytes;
    Slot state = 0;
};

void emit_barrier_use(Decoder& d, const ptx::Operand& address, Space space, BarrierUse use) {
    const AccessMode mode{.bytes = 8,
                          .space = space,
                          .own = use.kind,
                          .is_strong = true,
                          .is_atomic = true,
                          .is_block_scope = true,
                          .acquires = use.kind >= tests_state,
                          .releases = use.kind <= drops};
    Op& op = emit_access(d, use_barrier, address, mode);
    op.slots = {op.slots[0], use.result, use.arrivals, use.bytes, use.state};
}

Slot negated(Decoder& d, Slot value) {
    const Slot result = d.temporary();
    d.emit(slow([](u32 a) { return 0 - a; }), {result, value});
    return result;
}

void decode_memory_barrier(Decoder& d) {
    const Space space = read_access_mode(d).space;
    d.ignore({"b64", "noComplete"});
    const Slot zero = d.constant(0, b32);
    const bool expects_bytes = d.has("expect_tx");
    if (const int kind = d.choice({"arrive", "arrive_drop"}, -1); kind >= 0) {
        const Slot given = d.operand_count() > 2 ? d.source(2, b32) : d.constant(1, b32);
        emit_barrier_use(d, d.operand(1), space,
                         {static_cast<u8>(kind), d.result(b64),
                          expects_bytes ? d.constant(1, b32) : given,
                          expects_bytes ? given : zero});
    } else if (expects_bytes || d.has("complete_tx")) {
        emit_barrier_use(d, d.operand(0), space,
                         {arrives, d.temporary(), zero,
                          expects_bytes ? d.source(1, b32) : negated(d, d.source(1, b32))});
    } else if (d.has("init")) {
        emit_barrier_use(d, d.operand(0), space,
                         {initialises, d.temporary(), d.source(1, b32), zero});
    } else if (d.has("test_wait") || d.has("try_wait")) {
        emit_barrier_use(d, d.operand(1), space,
                         {d.has("parity") ? tests_parity : tests_state, d.result(pred), zero, zero,
                          d.source(2, b64)});
    } else {
        require(d.has("inval"));
    }
}

// The slots are the two addresses, the size, and how much of it is read. Zeros fill the rest.
const Op* copy_bytes(const Op& op, Warp& warp) {
    const bool is_to_shared = op.mode != 0;
    for_each_lane(warp.lanes, [&](int lane) {
        std::vector<std::byte> bytes(
            std::min(warp.values<u32>(op.slots[2])[lane], hardware::most_shared_per_block + 1));
        const std::size_t read =
            std::min<std::size_t>(warp.values<u32>(op.slots[3])[lane], bytes.size());
        move_bytes(warp, op, lane, warp.values<u64>(op.slots[1])[lane],
                   std::span(bytes).first(read), Action::load,
                   is_to_shared ? Space::global : Space::shared);
        move_bytes(warp, op, lane, warp.values<u64>(op.slots[0])[lane], bytes, Action::store,
                   is_to_shared ? Space::shared : Space::global);
    });
    return &op + 1;
}

Slot pointer_of(Decoder& d, const ptx::Operand& address) {
    ptx::Operand base = address;
    base.value = 0;
    const Slot sum = d.temporary();
    d.emit(slow([](u64 a, u64 b) { return a + b; }),
           {sum, d.source(base, b64), d.constant(address.value, b64)});
    return sum;
}

void decode_copy(Decoder& d) {
    require(d.has("async"));
    const bool is_bulk = d.has("bulk");
    if (d.choice({"commit_group", "wait_group", "wait_all"}, -1) >= 0) {
        return d.ignore({"read"});
    }
    if (!is_bulk && d.has("mbarrier") && d.has("arrive")) {
        d.ignore({"b64"});
        const Slot arrivals = d.constant(d.has("noinc") ? 1 : 0, b32);
        return emit_barrier_use(d, d.operand(0), d.space(),
                                {arrives, d.temporary(), arrivals, d.constant(0, b32)});
    }
    const bool has_barrier = d.has("mbarrier::complete_tx::bytes");
    const bool has_policy = d.has("L2::cache_hint");
    d.ignore({"ca", "cg", "L2", "bulk_group"});
    const Space to = d.space(), from = d.space();
    require((to == Space::shared && from == Space::global) ||
            (to == Space::global && from == Space::shared));
    const bool is_short = !is_bulk && d.operand_count() > (has_policy ? 4 : 3);
    const Slot bytes = d.source(2, b32);
    const Slot target = pointer_of(d, d.operand(0)), source = pointer_of(d, d.operand(1));
    if (!is_bulk && !is_short && d.operand(2).kind == ptx::Operand::Kind::integer) {
        emit_copy(d, target, source, d.operand(2).value);
    } else {
        d.emit(copy_bytes, {target, source, bytes, is_short ? d.source(3, b32) : bytes},
               to == Space::shared ? 1 : 0);
    }
    if (has_barrier) {
        emit_barrier_use(d, d.operand(3), Space::shared,
                         {arrives, d.temporary(), d.constant(0, b32), negated(d, bytes)});
    }
}

} // namespace

InstructionTable async_copy_instructions() {
    return {{"cp", decode_copy}, {"mbarrier", decode_memory_barrier}};
}

} // namespace gpulab::emulator
