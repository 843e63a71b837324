// Where device_vector, universal_vector and pinned vectors get their memory.
#pragma once

#include "allocation.h"

#include <thrust/detail/pointer.h>
#include <thrust/detail/reference.h>
#include <thrust/mr/memory_resource.h>

namespace thrust::system::cuda {

template <class T>
using pointer = thrust::pointer<T, tag, thrust::tagged_reference<T, tag>>;
template <class T>
using universal_pointer = thrust::pointer<T, tag, std::add_lvalue_reference_t<T>>;

namespace detail {

template <class Pointer, void* (*allocate_bytes)(std::size_t), cudaError_t (*release)(void*)>
struct resource final : mr::memory_resource<Pointer> {
    Pointer do_allocate(std::size_t bytes, std::size_t = 1) override {
        return Pointer(allocate_bytes(bytes));
    }
    void do_deallocate(Pointer memory, std::size_t, std::size_t) override { release(memory.get()); }
};

} // namespace detail

using memory_resource = detail::resource<pointer<void>, detail::allocate_on_device, cudaFree>;
using universal_memory_resource =
    detail::resource<universal_pointer<void>, detail::allocate_managed, cudaFree>;
using universal_host_pinned_memory_resource =
    detail::resource<universal_pointer<void>, detail::allocate_pinned, cudaFreeHost>;

} // namespace thrust::system::cuda
