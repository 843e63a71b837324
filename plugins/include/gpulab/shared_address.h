// What PTX takes for a pointer into shared memory.
#pragma once

#include <cuda_runtime.h>

namespace gpulab {

__device__ inline unsigned shared_address(const void* pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// The same place in another block of the cluster.
__device__ inline unsigned shared_address(const void* pointer, unsigned block) {
    unsigned address = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(pointer)), "r"(block));
    return address;
}

} // namespace gpulab
