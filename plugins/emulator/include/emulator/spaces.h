// Which memory a kernel's pointer is to, and its address within that.
#pragma once

#include "keywords.h"

#define GPULAB_SPACE(Name, name, space)                                                            \
    __device__ inline unsigned __is##Name(const void* pointer) {                                   \
        unsigned is_in = 0;                                                                        \
        asm("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }"                    \
            : "=r"(is_in)                                                                          \
            : "l"(pointer));                                                                       \
        return is_in;                                                                              \
    }                                                                                              \
    __device__ inline size_t __cvta_generic_to_##name(const void* pointer) {                       \
        size_t address = 0;                                                                        \
        asm("cvta.to." space ".u64 %0, %1;" : "=l"(address) : "l"(pointer));                       \
        return address;                                                                            \
    }                                                                                              \
    __device__ inline void* __cvta_##name##_to_generic(size_t address) {                           \
        void* pointer = nullptr;                                                                   \
        asm("cvta." space ".u64 %0, %1;" : "=l"(pointer) : "l"(address));                          \
        return pointer;                                                                            \
    }
GPULAB_SPACE(Global, global, "global")
GPULAB_SPACE(Shared, shared, "shared")
GPULAB_SPACE(Local, local, "local")
GPULAB_SPACE(Constant, constant, "const")
#undef GPULAB_SPACE

__device__ inline unsigned __isCtaShared(const void* pointer) {
    return __isShared(pointer);
}
__device__ inline unsigned __isClusterShared(const void* pointer) {
    unsigned is_in = 0;
    asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_in)
        : "l"(pointer));
    return is_in;
}
