// thrust::device and thrust::cuda::par.
#pragma once

#include "tag.h"

#include <thrust/detail/allocator_aware_execution_policy.h>

namespace thrust::system::cuda {
namespace detail {

template <class Derived>
struct on_stream : execution_policy<Derived> {
    cudaStream_t stream = nullptr;

    Derived on(cudaStream_t other) const {
        Derived policy = static_cast<const Derived&>(*this);
        policy.stream = other;
        return policy;
    }
};

struct par_t : on_stream<par_t>, thrust::detail::allocator_aware_execution_policy<on_stream> {
    constexpr par_t() {}
};

} // namespace detail

inline constexpr detail::par_t par;
inline constexpr detail::par_t par_nosync;

} // namespace thrust::system::cuda

namespace thrust::detail {

// Each algorithm that is given a policy starts by calling this.
template <>
inline system::cuda::detail::par_t&
derived_cast(execution_policy_base<system::cuda::detail::par_t>& base) {
    auto& policy = static_cast<system::cuda::detail::par_t&>(base);
    system::cuda::detail::wait_for(policy.stream);
    return policy;
}

} // namespace thrust::detail
