// A thread's own asynchronous copies into shared memory.
#pragma once

#include "cuda_awbarrier_primitives.h"

// The last `zeros` of the bytes are set to zero, and not read.
__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                               size_t zeros = 0) {
    asm volatile("cp.async.any_gpu [%0], [%1], %2, %3;"
                 :
                 : "l"(to), "l"(from), "r"(static_cast<unsigned>(bytes)),
                   "r"(static_cast<unsigned>(bytes - zeros))
                 : "memory");
}
__device__ inline void __pipeline_commit() {
    asm volatile("cp.async.any_gpu.commit_group;" ::: "memory");
}
__device__ inline void __pipeline_wait_prior(size_t groups) {
    asm volatile("cp.async.any_gpu.wait_group %0;"
                 :
                 : "r"(static_cast<unsigned>(groups))
                 : "memory");
}
__device__ inline void __pipeline_arrive_on(__mbarrier_t* barrier) {
    asm volatile("cp.async.any_gpu.mbarrier.arrive [%0];" : : "l"(barrier) : "memory");
}
