// Atomic operations and fences.
#include "accesses.h"
#include "rounding.h"

#include "../report.h"

namespace gpulab::emulator {
namespace {

enum Operation : u8 {
    add,
    min,
    max,
    inc,
    dec,
    bit_and,
    bit_or,
    bit_xor,
    exchange,
    swap_if_equal,
    add_float,
    add_half,
    add_bfloat
};

// Other cores may be running other blocks.
template <class Word>
u64 update_word(std::uintptr_t address, unsigned lane, const Change& change, bool& has_changed) {
    const std::atomic_ref word(*std::bit_cast<Word*>(address));
    for (Word old = word.load();;) {
        const auto changed = static_cast<Word>(change(lane, old));
        has_changed = changed != old;
        if (!has_changed || word.compare_exchange_weak(old, changed)) {
            return old;
        }
    }
}

u64 sum_of_floats(u64 a, u64 b, AccessMode mode, bool is_shared) {
    if (mode.own != add_float) {
        const FloatFormat format = formats[mode.own == add_half ? half_format : bfloat_format];
        const auto part = [&](unsigned shift) {
            return format.encode(sticky_sum(format.decode(a >> shift), format.decode(b >> shift)),
                                 {})
                   << shift;
        };
        return part(0) | part(16);
    }
    if (mode.bytes == 8) {
        const auto x = std::bit_cast<double>(a), y = std::bit_cast<double>(b);
        return std::bit_cast<u64>(with_gpu_nan(x + y, x, y));
    }
    // The adders beside global memory have no subnormal numbers.
    FloatMode how;
    how.flushes = !is_shared;
    const auto value = [&](u64 bits) {
        return flushed(std::bit_cast<float>(static_cast<u32>(bits)), how);
    };
    return std::bit_cast<u32>(with_gpu_nan(flushed(value(a) + value(b), how)));
}

u64 changed_value(u64 old, u64 value, u64 other, AccessMode mode, bool is_shared) {
    const unsigned spare = 64 - 8 * mode.bytes;
    value = value << spare >> spare;
    const bool is_lower = mode.is_signed
                              ? static_cast<s64>(value << spare) < static_cast<s64>(old << spare)
                              : value < old;
    switch (mode.own) {
    case add:
        return old + value;
    case min:
        return is_lower ? value : old;
    case max:
        return is_lower ? old : value;
    case inc:
        return old >= value ? 0 : old + 1;
    case dec:
        return old == 0 || old > value ? value : old - 1;
    case bit_and:
        return old & value;
    case bit_or:
        return old | value;
    case bit_xor:
        return old ^ value;
    case exchange:
        return value;
    case swap_if_equal:
        return old == value ? other : old;
    default:
        return sum_of_floats(old, value, mode, is_shared);
    }
}

// The slots are the address, the result, the value, and the new value of a compare-and-swap.
const Op* run_atomic(const Op& op, Warp& warp) {
    const AccessMode mode = AccessMode::of(op);
    const auto operand = [&](Slot slot, unsigned lane) {
        return mode.bytes == 8 ? warp.values<u64>(slot)[lane] : warp.values<u32>(slot)[lane];
    };
    const auto change = [&](unsigned lane, u64 old) {
        const bool is_shared = mode.space == ptx::Space::shared ||
                               is_in_window(warp.values<u64>(op.slots[0])[lane], shared_window);
        return changed_value(old, operand(op.slots[2], lane), operand(op.slots[3], lane), mode,
                             is_shared);
    };
    const Action action = mode.own == exchange        ? Action::exchange
                          : mode.own == swap_if_equal ? Action::compare_and_swap
                                                      : Action::update;
    const LaneArray<u64> old = update_atomically(op, warp, action, std::cref(change));
    for_each_lane(warp.lanes, [&](int lane) {
        if (mode.bytes == 8) {
            warp.values<u64>(op.slots[1])[lane] = old[lane];
        } else {
            warp.values<u32>(op.slots[1])[lane] = old[lane];
        }
    });
    return &op + 1;
}

// Each element of a vector is an atomic of its own.
void decode_atomic(Decoder& d) {
    AccessMode mode = read_access_mode(d);
    mode.is_strong = mode.is_atomic = true;
    mode.own = d.choice({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
    d.ignore({"noftz", "v2", "v4"});
    const Type type = d.type();
    require(type.bytes() >= 2 && type.bytes() <= 8 && (type.is_integer() || mode.own == add));
    mode.own = type.is_integer()                 ? static_cast<Operation>(mode.own)
               : type.bits > 16                  ? add_float
               : type.kind == Type::Kind::bfloat ? add_bfloat
                                                 : add_half;
    mode.bytes = type.bytes();
    mode.is_signed = type.is_signed();
    const std::size_t at = d.name() == "atom" ? 1 : 0;
    const ptx::Operand& values = d.operand(at + 1);
    const ptx::Operand results = at == 1 ? d.operand(0) : ptx::Operand();
    ptx::Operand address = d.operand(at);
    for (std::size_t i = 0; i < std::max<std::size_t>(values.parts.size(), 1);
         ++i, address.value += mode.bytes) {
        const auto part = [&](const ptx::Operand& whole) {
            return i < whole.parts.size() ? whole.parts[i] : whole;
        };
        const Slot result = d.result(part(results), type), value = d.source(part(values), type);
        const Slot other = mode.own == swap_if_equal ? d.source(at + 2, type) : value;
        Op& op = emit_access(d, run_atomic, address, mode);
        op.slots = {op.slots[0], result, value, other};
    }
}

const Op* fence(const Op& op, Warp& warp) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (warp.block.is_checked()) {
        notify(Fence{warp.block, warp.index, warp.lanes, op.mode != 0, warp.place_of(op)});
    }
    // A loop that reads a flag plainly and then fences is a wait too.
    warp.poll();
    warp.block.activity.has_polled_memory = true;
    return &op + 1;
}

const Op* proxy_fence(const Op& op, Warp& warp) {
    if (warp.block.is_checked()) {
        notify(ProxyFence{warp});
    }
    return &op + 1;
}

// A cluster's scope is taken for the device's.
void decode_fence(Decoder& d) {
    d.ignore({"sc", "acq_rel", "acquire", "release", "sync_restrict"});
    const bool is_for_proxy = d.has("proxy");
    if (is_for_proxy && !d.take("async").empty()) {
        d.emit(proxy_fence, {});
    }
    if (is_for_proxy || d.has("mbarrier_init")) {
        return d.ignore({"alias", "tensormap", "global", "shared", "cta", "cluster", "gpu", "sys"});
    }
    d.emit(fence, {}, d.choice({"cta", "cluster", "gl", "gpu", "sys"}) == 0 ? 1 : 0);
}

} // namespace

LaneArray<u64> update_atomically(const Op& op, Warp& warp, Action action, const Change& change) {
    const AccessMode mode = AccessMode::of(op);
    LaneArray<u64> old{};
    Lanes lanes = warp.lanes;
    for (Reach reach; lanes != 0; lanes &= ~reach.lanes) {
        find_reach(reach, op, warp, warp.values<u64>(op.slots[0]), lanes, mode,
                   action != Action::load);
        if (reach.memory == nullptr) {
            stop_thread(op, warp, std::countr_zero(lanes), "trap",
                        "uses an atomic function on a local variable",
                        "Atomic functions work only on global and shared memory.");
        }
        save_for_dry_run(warp, reach);
        const auto update = mode.bytes == 8   ? update_word<u64>
                            : mode.bytes == 4 ? update_word<u32>
                                              : update_word<u16>;
        std::array<std::byte, sizeof(u64) * warp_size> staged;
        Lanes changing = 0;
        for_each_lane(reach.lanes, [&](int lane) {
            bool has_changed = false;
            old[lane] = update(reach.addresses[lane], lane, change, has_changed);
            std::memcpy(&staged[static_cast<std::size_t>(lane) * mode.bytes], &old[lane], 8);
            changing |= Lanes{has_changed} << lane;
        });
        warp.block.activity.has_made_progress |= changing != 0;
        if (has_listeners(warp, reach)) {
            announce(warp, {op, warp.block, warp.index, reach.lanes, action, mode.strength(),
                            mode.bytes, reach.memory, reach.addresses.data(), reach.is_consecutive,
                            staged.data(), changing});
        }
        // Changing nothing is what a thread does while it waits for a lock or a flag.
        if (changing != reach.lanes) {
            note_poll(op, warp, reach);
        }
    }
    return old;
}

InstructionTable atomic_instructions() {
    return {{"atom", decode_atomic},
            {"red", decode_atomic},
            {"membar", decode_fence},
            {"fence", decode_fence}};
}

} // namespace gpulab::emulator
