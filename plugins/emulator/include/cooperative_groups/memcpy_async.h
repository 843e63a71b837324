// Copies that a group makes together.
#pragma once

#include "../cooperative_groups.h"
#include "../cuda_pipeline.h"

namespace cooperative_groups {

// As on a GPU, only whole words from global to shared memory are copied asynchronously.
template <class Group>
__device__ void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
    const size_t bits =
        reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes | 16;
    const size_t piece = bits % 4 != 0 ? 1 : __isShared(to) && __isGlobal(from) ? bits & -bits : 0;
    char* const target = static_cast<char*>(to);
    const char* const source = static_cast<const char*>(from);
    for (size_t step = piece != 0 ? piece : 4, at = group.thread_rank() * step; at < bytes;
         at += group.size() * step) {
        if (piece == 0) {
            *reinterpret_cast<unsigned*>(target + at) =
                *reinterpret_cast<const unsigned*>(source + at);
        } else if (piece == 1) {
            target[at] = source[at];
        } else {
            __pipeline_memcpy_async(target + at, source + at, piece);
        }
    }
    __pipeline_commit();
}

// Copies as many elements as both sides have.
template <class Group, class T>
__device__ void memcpy_async(const Group& group, T* to, size_t room, const T* from, size_t count) {
    cooperative_groups::memcpy_async(group, to, from, min(room, count) * sizeof(T));
}

template <unsigned stages, class Group>
__device__ void wait_prior(const Group& group) {
    __pipeline_wait_prior(stages);
    group.sync();
}

template <class Group>
__device__ void wait(const Group& group) {
    wait_prior<0>(group);
}

} // namespace cooperative_groups
