// Cooperative groups: the functions that make groups, and those that take any group.
#pragma once

#include "cooperative_groups/tiles.h"

GPULAB_BOTH_SIDES_BEGIN

namespace cooperative_groups {

template <unsigned width, class Parent>
thread_block_tile<width, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<width, Parent>(parent);
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned width) {
    if (width > warpSize || __popc(width) != 1) {
        gpulab_emulator_trap("asks for a tile whose size is not a power of two from 1 to 32");
    }
    return {parent, width};
}

inline thread_block_tile<1> this_thread() {
    return tiled_partition<1>(this_thread_block());
}
inline coalesced_group coalesced_threads() {
    unsigned lanes = 0;
#ifdef __CUDA_ARCH__
    asm volatile("activemask.any_group.b32 %0;" : "=r"(lanes));
#endif
    return coalesced_group(lanes);
}

template <class Label>
coalesced_group labeled_partition(const lane_group& parent, Label label) {
    return coalesced_group(parent.to_lanes(parent.match_any(label)));
}
inline coalesced_group binary_partition(const lane_group& parent, bool side) {
    return labeled_partition(parent, side);
}

template <class Group>
void sync(const Group& group) {
    group.sync();
}

template <class Group>
void synchronize(const Group& group) {
    group.sync();
}
template <class Group>
auto thread_rank(const Group& group) {
    return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
    return group.num_threads();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) {
        function(static_cast<Arguments&&>(arguments)...);
    }
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
    using Result = std::remove_cvref_t<std::invoke_result_t<Function, Arguments...>>;
    struct Bytes {
        unsigned char each[sizeof(Result)];
    } bytes = {};
    if (group.thread_rank() == 0) {
        bytes = __builtin_bit_cast(Bytes, function(static_cast<Arguments&&>(arguments)...));
    }
    return __builtin_bit_cast(Result, group.shfl(bytes, 0));
}

// Where CUDA 11 had the tiles of several warps.
namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

} // namespace cooperative_groups

GPULAB_BOTH_SIDES_END
