#pragma once

#include <thrust/memory.h>
#include <thrust/mr/allocator.h>
#include <thrust/system/cpp/memory_resource.h>

namespace thrust::system::cuda {

template <class T>
using allocator = mr::stateless_resource_allocator<T, memory_resource>;
template <class T>
using universal_allocator = mr::stateless_resource_allocator<T, universal_memory_resource>;
template <class T>
using universal_host_pinned_allocator =
    mr::stateless_resource_allocator<T, universal_host_pinned_memory_resource>;

template <class T = void>
pointer<T> malloc(std::size_t count) {
    using Element = std::conditional_t<std::is_void_v<T>, char, T>;
    return pointer<T>(static_cast<T*>(detail::allocate_on_device(count * sizeof(Element))));
}

inline void free(pointer<void> memory) {
    cudaFree(memory.get());
}

} // namespace thrust::system::cuda
