// What the forms of memcpy_async share. The copy is made at once, so a missing wait is found as a
// race if another thread reads the data.
#pragma once

#include "keywords.h"

#include <stddef.h>
#include <stdint.h>

GPULAB_BOTH_SIDES_BEGIN

namespace gpulab::emulator {

template <class Piece>
GPULAB_INLINE void copy_pieces(void* to, const void* from, size_t bytes, size_t rank,
                               size_t threads) {
    for (size_t at = rank; at < bytes / sizeof(Piece); at += threads) {
        static_cast<Piece*>(to)[at] = static_cast<const Piece*>(from)[at];
    }
}

// The part of a copy that falls to thread `rank` of `threads`.
GPULAB_INLINE void copy_share(void* to, const void* from, size_t bytes, size_t rank = 0,
                              size_t threads = 1) {
    if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) % 4 == 0) {
        copy_pieces<unsigned>(to, from, bytes, rank, threads);
    } else {
        copy_pieces<unsigned char>(to, from, bytes, rank, threads);
    }
}

} // namespace gpulab::emulator

GPULAB_BOTH_SIDES_END
