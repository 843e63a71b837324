#include "accesses.h"

#include "../grid.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

std::string subject(const Warp& warp, unsigned lane, bool writes) {
    return warp.thread_name(lane) + (writes ? " writes" : " reads");
}

Finding explain_shared_overrun(const Op& op, const Warp& warp, const Block& block,
                               const std::string& who, Region range) {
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

// `holder` is the block whose shared memory it would be.
void find_reach_slowly(Reach& reach, const Op& op, Warp& warp, Block& holder, u64 base,
                       AccessMode mode, bool writes) {
    const unsigned bytes = mode.bytes;
    const bool is_shared = base != 0;
    const std::uintptr_t first = reach.addresses[std::countr_zero(reach.lanes)];
    const bool is_generic = mode.space != ptx::Space::shared;
    reach.memory = holder.memory_at(first, is_shared);
    for_each_lane(reach.lanes, [&](int lane) {
        const Region range(reach.addresses[lane], bytes);
        const bool is_with_first = reach.memory != nullptr && reach.memory->holds(range);
        const Memory* own = is_with_first ? reach.memory : holder.memory_at(range.start, is_shared);
        if (range.start != first && !is_with_first &&
            (is_in_other_space(range.start - base, is_shared, is_generic) ||
             (own != nullptr && own->holds(range)))) {
            reach.lanes &= ~(1U << lane);
            reach.addresses[lane] = first;
        } else if (!is_with_first) {
            const std::string who = subject(warp, lane, writes);
            throw Fault{is_shared ? explain_shared_overrun(op, warp, holder, who, range)
                                  : explain_stray_access(warp.block.launch(), who, range,
                                                         warp.place_of(op)),
                        cudaErrorIllegalAddress, FaultKind::crash};
        } else if (range.start % bytes != 0) {
            throw Fault{
                error(
                    "misaligned",
                    fmt::format("{} {}, which is misaligned: the address must be a multiple of {}",
                                subject(warp, lane, writes), describe_part(range, *own, own->name),
                                bytes),
                    {warp.place_of(op)},
                    op.details != nullptr && op.details->native == nullptr
                        ? op.details->text
                        : misalignment_advice(bytes)),
                cudaErrorMisalignedAddress, FaultKind::crash};
        }
    });
    if (&holder == &warp.block) {
        holder.recent_memory(op) = reach.memory;
    }
}

// Keeps the lanes whose pointers are into the same block's shared memory as the first one's.
void find_in_cluster(Reach& reach, const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                     AccessMode mode, bool writes) {
    const auto block_of = [&](int lane) {
        return ((pointers[lane] + op.number) & block_mask) >> block_shift;
    };
    const int first = std::countr_zero(lanes);
    const u64 tag = block_of(first);
    for_each_lane(lanes, [&](int lane) { lanes &= ~(Lanes{block_of(lane) != tag} << lane); });
    Cluster& cluster = warp.block.cluster();
    if (tag == hardware::max_cluster_size + 1) {
        stop_thread(
            op, warp, first, "out_of_bounds",
            fmt::format("uses the shared memory of a block that is not in its cluster of {}",
                        cluster.size()),
            "Give map_shared_rank a rank within the cluster, and not an index in the grid.");
    }
    const bool is_remote = tag != 0 && tag <= cluster.size();
    Block& holder = is_remote ? cluster.block(tag - 1) : warp.block;
    const u64 base = base_for(warp, mode.space, pointers[first] + op.number) -
                     warp.block.shared_base() + holder.shared_base() -
                     (is_remote ? tag << block_shift : 0);
    if (!is_in_recent_memory(reach, op, warp, pointers, lanes, mode.bytes, base) || is_remote) {
        find_reach_slowly(reach, op, warp, holder, base, mode, writes);
    }
}

template <std::size_t bytes>
void copy_pieces(const Reach& reach, Action action, std::byte* data, Lanes& changing) {
    for_each_lane(reach.lanes, [&](int lane) {
        void* const place = std::bit_cast<void*>(reach.addresses[lane]);
        std::byte* const own = data + lane * bytes;
        if (action == Action::load) {
            std::memcpy(own, place, bytes);
        } else {
            changing |= Lanes{std::memcmp(place, own, bytes) != 0} << lane;
            std::memcpy(place, own, bytes);
        }
    });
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
                        cudaErrorIllegalAddress, FaultKind::crash};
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
               is_in_recent_memory(reach, op, warp, pointers, lanes, mode.bytes, base)) {
        return;
    } else if (base != 0) {
        find_in_cluster(reach, op, warp, pointers, lanes, mode, writes);
    } else {
        find_reach_slowly(reach, op, warp, warp.block, base, mode, writes);
    }
}

u64 pointer_into(const Block& own, u64 pointer, u32 rank) {
    const u64 tag = rank == own.rank_in_cluster() ? 0
                    : rank < own.cluster().size() ? rank + 1
                                                  : hardware::max_cluster_size + 1;
    return (pointer & ~block_mask) | tag << block_shift;
}

void stop_thread(const Op& op, const Warp& warp, unsigned lane, FindingKind kind,
                 const std::string& what, std::string advice) {
    throw Fault{
        error(kind, warp.thread_name(lane) + " " + what, {warp.place_of(op)}, std::move(advice)),
        kind == "misaligned" ? cudaErrorMisalignedAddress : cudaErrorLaunchFailure,
        FaultKind::crash};
}

void move_pieces(const Op& op, Warp& warp, const Pieces& pieces, Action action, std::byte* data) {
    const bool writes = action == Action::store;
    constexpr std::array copies = {copy_pieces<1>, copy_pieces<2>, copy_pieces<4>, copy_pieces<8>,
                                   copy_pieces<16>};
    const AccessMode mode = AccessMode::plain(pieces.bytes, pieces.space);
    Lanes lanes = pieces.lanes;
    for (Reach reach; lanes != 0; lanes &= ~reach.lanes) {
        find_reach(reach, op, warp, pieces.pointers, lanes, mode, writes);
        if (reach.memory == nullptr) {
            stop_thread(op, warp, std::countr_zero(lanes), "trap",
                        "gives a local variable to an instruction that cannot reach one",
                        "Put the data in shared or global memory.");
        }
        if (writes) {
            warp.block.activity.has_made_progress = true;
            save_for_dry_run(warp, reach);
        }
        Lanes changing = 0;
        copies[std::countr_zero(pieces.bytes)](reach, action, data, changing);
        if (pieces.is_announced && has_listeners(warp, reach)) {
            announce(warp, {op,
                            warp.block,
                            warp.index,
                            reach.lanes,
                            action,
                            {},
                            pieces.bytes,
                            reach.memory,
                            reach.addresses.data(),
                            reach.is_consecutive,
                            writes ? nullptr : data,
                            changing,
                            pieces.async,
                            warp.issuer});
        }
    }
}

void announce(Warp& warp, const Access& access) {
    if (warp.block.is_checked()) {
        check_access(access);
        if (report().sticky_error() != cudaSuccess) {
            throw Abandoned();
        }
        warp.notice_following();
        return;
    }
    count_access(access);
    if (access.lanes == warp.all) {
        ++warp.whole_accesses;
    } else {
        for_each_lane(access.lanes, [&](int lane) { ++warp.accesses[lane]; });
    }
}

void save_for_dry_run(const Warp& warp, const Reach& reach) {
    if (DryRun* dry_run = warp.block.grid().dry_run();
        dry_run != nullptr && reach.memory->kind == Memory::Kind::global) {
        // A warp's bytes are fewer than a page's.
        const Lanes ends = (reach.lanes & -reach.lanes) | std::bit_floor(reach.lanes);
        for_each_lane(reach.is_consecutive ? ends : reach.lanes,
                      [&](int lane) { dry_run->save(reach.addresses[lane], *reach.memory); });
    }
}

void note_poll(const Op& op, Warp& warp, const Reach& reach) {
    warp.poll();
    warp.block.activity.has_polled_memory = true;
    if (reach.memory->host_may_touch) {
        warp.block.activity.host_poll = &op;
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
    mode.is_block_scope = d.choice({"cta", "cluster", "gpu", "sys"}, 2) == 0;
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
