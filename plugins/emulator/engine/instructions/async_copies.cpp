// cp.async, and the groups by which a thread waits for what it has started.
//
// Every copy is made at once. That it might still be under way is for the checks to work out.
#include "families.h"
#include "memory_barriers.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

// The slots are the two addresses, the size, and how much of it is read. Zeros fill the rest. The
// mode is the space of the first address.
const Op* copy_piece(const Op& op, Warp& warp) {
    const u64* const to = warp.values<u64>(op.slots[0]);
    const u64* const from = warp.values<u64>(op.slots[1]);
    const u32* const read = warp.values<u32>(op.slots[3]);
    const int first = std::countr_zero(warp.lanes);
    const u32 bytes = warp.values<u32>(op.slots[2])[first];
    const auto space = static_cast<ptx::Space>(op.mode);
    if (bytes != 4 && bytes != 8 && bytes != 16) {
        stop_thread(op, warp, first, "trap", fmt::format("copies {} bytes asynchronously", bytes),
                    "One such copy has 4, 8 or 16 bytes. Use several.");
    }
    if ((space == ptx::Space::generic && !is_in_window(to[first], shared_window)) ||
        is_in_window(from[first], shared_window)) {
        stop_thread(op, warp, first, "trap",
                    "copies asynchronously, but not from global to shared memory",
                    "The destination comes first. For any other copy, use an assignment.");
    }
    Lanes whole = 0;
    std::array<std::byte, 16 * std::size_t{warp_size}> data{};
    for_each_lane(warp.lanes, [&](int lane) {
        if (read[lane] > bytes) {
            stop_thread(
                op, warp, lane, "trap",
                fmt::format("reads {} bytes for a copy of {}", static_cast<s32>(read[lane]), bytes),
                "Keep the source's size from 0 to that of the copy.");
        }
        whole |= Lanes{read[lane] == bytes} << lane;
        if (read[lane] != 0 && read[lane] != bytes) {
            if (from[lane] % bytes != 0) {
                stop_thread(op, warp, lane, "misaligned",
                            "copies from an address that is misaligned", op.details->text);
            }
            move_bytes(warp, op, lane, from[lane], {&data[std::size_t{bytes} * lane], read[lane]},
                       Action::load);
        }
    });
    move_pieces(op, warp, {from, whole, bytes, ptx::Space::global, AsyncKind::copy}, Action::load,
                data.data());
    move_pieces(op, warp, {to, warp.lanes, bytes, space, AsyncKind::copy}, Action::store,
                data.data());
    return &op + 1;
}

const Op* commit_group(const Op& op, Warp& warp) {
    if (warp.block.is_checked()) {
        notify(GroupCommitted{warp, static_cast<AsyncKind>(op.mode)});
    }
    return &op + 1;
}

const Op* await_groups(const Op& op, Warp& warp) {
    if (warp.block.is_checked()) {
        notify(GroupsAwaited{op, warp, static_cast<AsyncKind>(op.mode),
                             warp.values<u32>(op.slots[0])[std::countr_zero(warp.lanes)],
                             op.number != 0});
    }
    return &op + 1;
}

void decode_copy(Decoder& d) {
    require(d.has("async"));
    if (d.has("bulk")) {
        return decode_bulk_copy(d);
    }
    d.needs(80);
    if (decode_group(d, AsyncKind::copy)) {
        return;
    }
    if (d.has("mbarrier") && d.has("arrive")) {
        return decode_arrival_of_copies(d);
    }
    const bool is_short = d.operand_count() > (d.has("L2::cache_hint") ? 4 : 3);
    d.ignore({"ca", "cg", "L2", "global"});
    const Slot bytes = d.source(2, b32);
    Slot read = bytes;
    if (is_short && d.is_predicate(d.operand(3))) { // which says to read nothing
        read = d.temporary();
        d.emit(slow([](bool skips, u32 size) { return skips ? 0 : size; }),
               {read, d.source(3, pred), bytes});
    } else if (is_short) {
        read = d.source(3, b32);
    }
    d.add_details(d.emit(copy_piece,
                         {d.pointer(d.operand(0)), d.pointer(d.operand(1)), bytes, read},
                         static_cast<u32>(d.space())))
        .text = "Both addresses of an asynchronous copy must be multiples of its size. Pad each "
                "row to that, or copy smaller pieces.";
}

} // namespace

bool decode_group(Decoder& d, AsyncKind kind) {
    const int form = d.choice({"commit_group", "wait_all", "wait_group"}, -1);
    if (form == 0 || form == 1) {
        d.emit(commit_group, {}, static_cast<u32>(kind));
    }
    if (form >= 1) {
        d.emit(await_groups, {form == 1 ? d.constant(0, b32) : d.source(0, b32)},
               static_cast<u32>(kind))
            .number = d.has("read") ? 1 : 0;
    }
    return form >= 0;
}

InstructionTable async_copy_instructions() {
    return {{"cp", decode_copy}};
}

} // namespace gpulab::emulator
