// Thrust's device memory is the emulator's, so that kernels can be given it.
#pragma once

#include "tag.h"

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/system/detail/bad_alloc.h>

namespace thrust::system::cuda::detail {

inline void* allocated(cudaError_t error, void* const& memory) {
    if (error != cudaSuccess) {
        cudaGetLastError();
        throw system::detail::bad_alloc(cudaGetErrorString(error));
    }
    return memory;
}

// Thrust's algorithms run on the host, so the host is let at this memory.
inline void* allocate_on_device(std::size_t bytes) {
    void* memory = nullptr;
    if (allocated(cudaMalloc(&memory, bytes), memory) != nullptr) {
        gpulab_emulator_share_with_host(memory);
    }
    return memory;
}

inline void* allocate_managed(std::size_t bytes) {
    void* memory = nullptr;
    return allocated(cudaMallocManaged(&memory, bytes), memory);
}

inline void* allocate_pinned(std::size_t bytes) {
    void* memory = nullptr;
    return allocated(cudaMallocHost(&memory, bytes), memory);
}

template <class Derived>
void* malloc(execution_policy<Derived>&, std::size_t bytes) {
    return allocate_on_device(bytes);
}

template <class Derived, class Pointer>
void free(execution_policy<Derived>&, Pointer memory) {
    cudaFree(thrust::raw_pointer_cast(memory));
}

} // namespace thrust::system::cuda::detail
