// mbarriers, as plain functions.
#pragma once

#include "cuda_runtime.h"

using __mbarrier_t = uint64_t;
using __mbarrier_token_t = uint64_t;

__host__ __device__ inline uint32_t __mbarrier_maximum_count() {
    return (1 << 20) - 1;
}
__device__ inline void __mbarrier_init(__mbarrier_t* barrier, uint32_t arrivals) {
    asm volatile("mbarrier.any_gpu.init.b64 [%0], %1;" : : "l"(barrier), "r"(arrivals) : "memory");
}
__device__ inline void __mbarrier_inval(__mbarrier_t* /*barrier*/) {}

#define GPULAB_ARRIVAL(name, kind)                                                                 \
    __device__ inline __mbarrier_token_t name(__mbarrier_t* barrier) {                             \
        __mbarrier_token_t token = 0;                                                              \
        asm volatile("mbarrier.any_gpu." kind ".b64 %0, [%1];"                                     \
                     : "=l"(token)                                                                 \
                     : "l"(barrier)                                                                \
                     : "memory");                                                                  \
        return token;                                                                              \
    }
GPULAB_ARRIVAL(__mbarrier_arrive, "arrive")
GPULAB_ARRIVAL(__mbarrier_arrive_and_drop, "arrive_drop")
#undef GPULAB_ARRIVAL

#define GPULAB_WAIT(suffix, kind, Phase)                                                           \
    __device__ inline bool __mbarrier_test_wait##suffix(__mbarrier_t* barrier, Phase phase) {      \
        unsigned has_ended = 0;                                                                    \
        asm volatile("{ .reg .pred p; mbarrier.any_gpu." kind                                      \
                     ".b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"                                   \
                     : "=r"(has_ended)                                                             \
                     : "l"(barrier), "l"(uint64_t{phase})                                          \
                     : "memory");                                                                  \
        return has_ended != 0;                                                                     \
    }                                                                                              \
    __device__ inline bool __mbarrier_try_wait##suffix(__mbarrier_t* barrier, Phase phase,         \
                                                       uint32_t /*nanoseconds*/) {                 \
        return __mbarrier_test_wait##suffix(barrier, phase);                                       \
    }
GPULAB_WAIT(, "test_wait", __mbarrier_token_t)
GPULAB_WAIT(_parity, "test_wait.parity", bool)
#undef GPULAB_WAIT
