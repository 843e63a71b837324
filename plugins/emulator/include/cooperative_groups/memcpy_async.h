// Copies that a group makes together.
#pragma once

#include "../cooperative_groups.h"
#include "../emulator/async_copy.h"

GPULAB_BOTH_SIDES_BEGIN

namespace cooperative_groups {

template <class Group>
GPULAB_INLINE void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
    gpulab::emulator::copy_share(to, from, bytes, group.thread_rank(), group.size());
}

// Copies as many elements as both sides have.
template <class Group, class T>
GPULAB_INLINE void memcpy_async(const Group& group, T* to, size_t room, const T* from,
                                size_t count) {
    cooperative_groups::memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <class Group>
void wait(const Group& group) {
    group.sync();
}

template <unsigned stages, class Group>
void wait_prior(const Group& group) {
    group.sync();
}

} // namespace cooperative_groups

GPULAB_BOTH_SIDES_END
