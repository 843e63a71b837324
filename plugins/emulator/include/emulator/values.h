/* The runtime API's functions that only fill a struct. */
#pragma once

#include "../cuda_runtime_api.h"

GPULAB_BOTH_SIDES_BEGIN

static inline struct cudaPitchedPtr make_cudaPitchedPtr(void* memory, size_t pitch, size_t width,
                                                        size_t height) {
    const struct cudaPitchedPtr value = {memory, pitch, width, height};
    return value;
}

static inline struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    const struct cudaExtent value = {width, height, depth};
    return value;
}

static inline struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    const struct cudaPos value = {x, y, z};
    return value;
}

GPULAB_BOTH_SIDES_END
