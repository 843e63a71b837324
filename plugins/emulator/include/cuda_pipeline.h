// A thread's own asynchronous copies into shared memory. Each is made at once.
#pragma once

#include "cuda_runtime.h"
#include "emulator/async_copy.h"

GPULAB_BOTH_SIDES_BEGIN

// The last `zeros` of the bytes are set to zero, and not read.
GPULAB_INLINE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                           size_t zeros = 0) {
    if (bytes == sizeof(uint4) && zeros == 0) { // one access, which must be aligned
        *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
        return;
    }
    gpulab::emulator::copy_share(to, from, bytes - zeros);
    for (size_t at = bytes - zeros; at < bytes; ++at) {
        static_cast<unsigned char*>(to)[at] = 0;
    }
}
inline void __pipeline_commit() {}
inline void __pipeline_wait_prior(size_t /*batches*/) {}

GPULAB_BOTH_SIDES_END
