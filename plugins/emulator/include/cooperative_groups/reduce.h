// Reductions and scans over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"

GPULAB_BOTH_SIDES_BEGIN

namespace cooperative_groups {

template <class T>
struct plus {
    T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct less {
    T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T>
struct greater {
    T operator()(T a, T b) const { return a < b ? b : a; }
};
template <class T>
struct bit_and {
    T operator()(T a, T b) const { return a & b; }
};
template <class T>
struct bit_or {
    T operator()(T a, T b) const { return a | b; }
};
template <class T>
struct bit_xor {
    T operator()(T a, T b) const { return a ^ b; }
};

template <class T, class Combine = plus<T>>
T inclusive_scan(const lane_group& group, T value, Combine combine = {}) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        const T earlier = group.shfl_up(value, delta);
        if (group.thread_rank() >= delta) {
            value = combine(earlier, value);
        }
    }
    return value;
}

template <class T, class Combine = plus<T>>
T inclusive_scan(const warp_group<>& group, T value, Combine combine = {}) {
    const unsigned warp = group.thread_rank() / warpSize;
    value = inclusive_scan(lane_group(~0U), value, combine);
    const T earlier = group.combine_warps(value, combine, warp);
    return warp == 0 ? value : combine(earlier, value);
}

template <class T, class Combine = plus<T>>
T exclusive_scan(const lane_group& group, T value, Combine combine = {}) {
    const T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T{} : earlier;
}

template <class T, class Combine = plus<T>>
T exclusive_scan(const warp_group<>& group, T value, Combine combine = {}) {
    const lane_group lanes(~0U);
    const unsigned warp = group.thread_rank() / warpSize;
    value = inclusive_scan(lanes, value, combine);
    const T of_lanes = lanes.shfl_up(value, 1);
    const T of_warps = group.combine_warps(value, combine, warp);
    if (lanes.thread_rank() == 0) {
        return warp == 0 ? T{} : of_warps;
    }
    return warp == 0 ? of_lanes : combine(of_warps, of_lanes);
}

// Every member gets the result.
template <class T, class Combine>
T reduce(const lane_group& group, T value, Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <class T, class Combine>
T reduce(const warp_group<>& group, T value, Combine combine) {
    value = inclusive_scan(lane_group(~0U), value, combine);
    return group.combine_warps(value, combine, group.size() / warpSize);
}

// The rest take a cuda::atomic or a cuda::atomic_ref, and use relaxed order. That is written {},
// since <cuda/atomic> is slow to compile.

// Returns what it held before.
template <class Atomic, class Change>
auto update_atomic(Atomic& total, Change change) {
    auto old = total.load({});
    while (!total.compare_exchange_weak(old, change(old), {})) {
    }
    return old;
}

template <class Group, class Atomic, class T, class Combine>
void reduce_update_async(const Group& group, Atomic&& total, T value, Combine combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() == 0) {
        update_atomic(total, [&](T old) { return combine(old, value); });
    }
}

template <class Group, class Place, class T, class Combine>
void reduce_store_async(const Group& group, Place&& total, T value, Combine combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() != 0) {
        return;
    }
    if constexpr (requires { total.load(); }) {
        total.store(value, {});
    } else {
        *total = value;
    }
}

// Adds the group's values to `total`, and gives every member what it held before.
template <class Group, class Atomic, class T, class Combine>
T claim_from(const Group& group, Atomic& total, T value, Combine combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() == 0) {
        value = update_atomic(total, [&](T old) { return combine(old, value); });
    }
    return group.shfl(value, 0);
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
T inclusive_scan_update(const Group& group, Atomic&& total, T value, Combine combine = {}) {
    const T before = claim_from(group, total, value, combine);
    return combine(before, inclusive_scan(group, value, combine));
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
T exclusive_scan_update(const Group& group, Atomic&& total, T value, Combine combine = {}) {
    const T before = claim_from(group, total, value, combine);
    const T earlier = exclusive_scan(group, value, combine);
    return group.thread_rank() == 0 ? before : combine(before, earlier);
}

} // namespace cooperative_groups

GPULAB_BOTH_SIDES_END
