#include "accesses.h"

#include "../grid.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

std::string subject(const Warp& warp, unsigned lane, bool writes) {
    return warp.thread_name(lane) + (writes ? " writes" : " reads");
}

Finding explain_shared_overrun(const Op& op, const Warp& warp, const std::string& who,
                               Region range) {
    const Block& block = warp.block;
    const Memory& nearest = block.nearest_shared(range.start);
    const bool is_dynamic =
        nearest.start == block.shared_base() + block.program().dynamic_shared_offset;
    const bool is_above = static_cast<std::intptr_t>(range.start - nearest.start) >= 0;
    return error(
        "out_of_bounds",
        fmt::format("{} {}, which is out of bounds", who,
                    describe_part(range, nearest, nearest.name)),
        {warp.place_of(op), is_dynamic ? block.launch().place : Place()},
        !is_dynamic || !is_above ? bounds_advice(range, nearest)
        : nearest.size == 0
            ? "The launch gives no size. Give it, in bytes, as the third value between <<< and >>>."
            : "The third value between <<< and >>> is its size in bytes: make that larger, or keep "
              "the index below it.");
}

// Of an address that was made for the other of shared and global memory.
bool is_in_other_space(u64 pointer, bool is_shared, bool is_generic) {
    return is_generic && (is_in_window(pointer, local_window) ||
                          is_in_window(pointer, shared_window) != is_shared);
}

void find_reach_slowly(Reach& reach, const Op& op, Warp& warp, u64 base, bool is_shared,
                       unsigned bytes, bool writes) {
    const std::uintptr_t first = reach.addresses[std::countr_zero(reach.lanes)];
    const bool is_generic = base != warp.block.shared_base();
    reach.memory = warp.block.memory_at(first, is_shared);
    for_each_lane(reach.lanes, [&](int lane) {
        const Region range(reach.addresses[lane], bytes);
        const bool is_with_first = reach.memory != nullptr && reach.memory->holds(range);
        const Memory* own =
            is_with_first ? reach.memory : warp.block.memory_at(range.start, is_shared);
        if (range.start != first && !is_with_first &&
            (is_in_other_space(range.start - base, is_shared, is_generic) ||
             (own != nullptr && own->holds(range)))) {
            reach.lanes &= ~(1U << lane);
            reach.addresses[lane] = first;
        } else if (!is_with_first) {
            const std::string who = subject(warp, lane, writes);
            throw Fault{is_shared ? explain_shared_overrun(op, warp, who, range)
                                  : explain_stray_access(warp.block.launch(), who, range,
                                                         warp.place_of(op)),
                        cudaErrorIllegalAddress, Harm::crash};
        } else if (range.start % bytes != 0) {
            throw Fault{
                error(
                    "misaligned",
                    fmt::format("{} {}, which is misaligned: the address must be a multiple of {}",
                                subject(warp, lane, writes), describe_part(range, *own, own->name),
                                bytes),
                    {warp.place_of(op)}, misalignment_advice(bytes)),
                cudaErrorMisalignedAddress, Harm::crash};
        }
    });
    warp.block.recent_memory(op) = reach.memory;
}

void find_on_stack(Reach& reach, const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                   AccessMode mode, bool writes) {
    const bool is_generic = mode.space == ptx::Space::generic;
    reach.lanes = lanes;
    reach.memory = nullptr;
    for_each_lane(lanes, [&](int lane) {
        const u64 pointer = pointers[lane] + op.number;
        reach.addresses[lane] = pointer - (is_generic ? local_window : 0);
        if (is_generic && !is_in_window(pointer, local_window)) {
            reach.lanes &= ~(1U << lane);
        } else if (!Region(std::uintptr_t{0}, warp.frame->stack_end())
                        .holds({reach.addresses[lane], mode.bytes})) {
            throw Fault{error("out_of_bounds",
                              subject(warp, lane, writes) + " outside its local variables",
                              {warp.place_of(op)},
                              "Keep the index below the array's size, and use no pointer to a "
                              "variable after its function has returned."),
                        cudaErrorIllegalAddress, Harm::crash};
        }
    });
}

} // namespace

std::string misalignment_advice(std::size_t bytes) {
    return fmt::format(
        "Cast a pointer to a wider type only where its offset is a multiple of {} bytes. "
        "Pad each row to that, or read the elements one by one.",
        bytes);
}

void find_reach(Reach& reach, const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                AccessMode mode, bool writes) {
    const u64 first = pointers[std::countr_zero(lanes)] + op.number;
    if (mode.space == ptx::Space::local ||
        (mode.space == ptx::Space::generic && is_in_window(first, local_window))) {
        find_on_stack(reach, op, warp, pointers, lanes, mode, writes);
    } else if (const u64 base = base_for(warp, mode.space, first);
               !is_in_recent_memory(reach, op, warp, pointers, lanes, mode.bytes, base)) {
        find_reach_slowly(reach, op, warp, base, base != 0, mode.bytes, writes);
    }
}

void announce(Warp& warp, const Access& access) {
    if (warp.block.is_checked()) {
        check_access(access);
        if (report().sticky_error() != cudaSuccess) {
            throw Abandoned();
        }
        return;
    }
    count_access(access);
    if (access.lanes == warp.all) {
        ++warp.whole_accesses;
    } else {
        for_each_lane(access.lanes, [&](int lane) { ++warp.accesses[lane]; });
    }
}

void save_for_rehearsal(const Warp& warp, const Reach& reach) {
    if (Rehearsal* rehearsal = warp.block.grid().rehearsal();
        rehearsal != nullptr && reach.memory->kind == Memory::Kind::global) {
        // A warp's bytes are fewer than a page's.
        const Lanes ends = (reach.lanes & -reach.lanes) | std::bit_floor(reach.lanes);
        for_each_lane(reach.is_consecutive ? ends : reach.lanes,
                      [&](int lane) { rehearsal->save(reach.addresses[lane], *reach.memory); });
    }
}

void note_poll(const Op& op, Warp& warp, const Reach& reach) {
    warp.poll();
    if (reach.memory->host_may_touch) {
        warp.block.host_poll = &op;
    }
}

AccessMode read_access_mode(Decoder& d) {
    d.ignore({"weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt", "L1", "L2", "mmio"});
    AccessMode mode;
    mode.space = d.space();
    const int order = d.choice({"relaxed", "acquire", "release", "acq_rel"}, -1);
    mode.acquires = order == 1 || order == 3;
    mode.releases = order >= 2;
    mode.is_atomic = order >= 0;
    mode.is_block_scope = d.choice({"cta", "cluster", "gpu", "sys"}, 2) < 2;
    if (d.has("volatile") || d.has("cv")) {
        d.program().keeps_lanes_together = true;
        mode.is_strong = true;
    }
    mode.is_strong = mode.is_strong || mode.is_atomic;
    return mode;
}

Op& emit_access(Decoder& d, Handler handler, const ptx::Operand& address, AccessMode mode) {
    require(address.is_address);
    ptx::Operand base = address;
    base.value = 0;
    if (mode.space == ptx::Space::param) {
        mode.space = d.is_argument(base) ? ptx::Space::global : ptx::Space::local;
    }
    Op& op = d.emit(handler, {d.source(base, b64)}, mode.bits());
    op.number = address.value;
    return op;
}

} // namespace gpulab::emulator
