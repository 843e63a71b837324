// A cluster's barrier, and pointers into the shared memory of its other blocks.
#include "accesses.h"
#include "families.h"

#include "../cluster.h"

namespace gpulab::emulator {
namespace {

const Op* arrive_in_cluster(const Op& op, Warp& warp) {
    warp.block.cluster().arrive(op, warp);
    return &op + 1;
}

const Op* await_cluster(const Op& op, Warp& warp) {
    return warp.block.cluster().lets_pass(op, warp) ? &op + 1 : warp.retry(op);
}

template <class Pointer>
const Op* map_address(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const Pointer pointer = warp.values<Pointer>(op.slots[1])[lane];
        if (op.mode != 0 && !is_in_window(pointer, shared_window)) {
            stop_thread(op, warp, lane, "trap", "maps a pointer that is not to shared memory",
                        "Pass the address of a __shared__ variable.");
        }
        warp.values<Pointer>(op.slots[0])[lane] =
            pointer_into(warp.block, pointer, warp.values<u32>(op.slots[2])[lane]);
    });
    return &op + 1;
}

const Op* rank_of_address(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const u32 tag = (warp.values<u64>(op.slots[1])[lane] & block_mask) >> block_shift;
        warp.values<u32>(op.slots[0])[lane] = tag == 0 ? warp.block.rank_in_cluster() : tag - 1;
    });
    return &op + 1;
}

void decode_mapping(Decoder& d) {
    d.needs(90);
    const bool is_generic = d.space() == ptx::Space::generic;
    const Type type = d.type();
    d.emit_simple(type.bits == 64 ? map_address<u64> : map_address<u32>, type, {type, b32},
                  is_generic ? 1 : 0);
}

void decode_rank(Decoder& d) {
    d.needs(90);
    d.ignore({"shared", "u32", "u64"});
    d.emit_simple(rank_of_address, b32, {b64});
}

} // namespace

// A relaxed arrival is taken to order memory too, since fences around it may do so.
void decode_cluster_barrier(Decoder& d) {
    d.needs(90);
    d.ignore({"aligned", "release", "relaxed", "acquire"});
    if (d.choice({"arrive", "wait"}) == 0) {
        d.emit(arrive_in_cluster, {}).tally = Op::Tally::barrier;
    } else {
        d.emit(await_cluster, {});
    }
}

InstructionTable cluster_instructions() {
    return {{"mapa", decode_mapping}, {"getctarank", decode_rank}};
}

} // namespace gpulab::emulator
