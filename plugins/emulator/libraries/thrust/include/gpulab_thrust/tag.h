// The tag of the device. It derives from that of the CPU back end, and so has all its algorithms.
#pragma once

#include <cuda_runtime.h>
#include <emulator/abi.h>
#include <thrust/system/cpp/detail/execution_policy.h>

namespace thrust {
namespace system::cuda {
namespace detail {

struct tag;

template <class Derived>
struct execution_policy : cpp::detail::execution_policy<Derived> {
    using tag_type = tag;
    template <class Tag,
              std::enable_if_t<std::is_same_v<Tag, tag> && !std::is_same_v<Tag, Derived>, int> = 0>
    operator Tag() const {
        return {};
    }
};

// An algorithm runs after its stream's earlier work, and the host waits for it.
inline void wait_for(cudaStream_t stream) {
    if (gpulab_emulator_in_kernel() == 0) {
        cudaStreamSynchronize(stream);
    }
}

// Thrust makes one of these at the start of each algorithm that is given no policy.
struct tag : execution_policy<tag> {
    tag() { wait_for(nullptr); }
};

} // namespace detail

using detail::execution_policy;
using detail::tag;

} // namespace system::cuda

namespace cuda {
using namespace system::cuda;
}
} // namespace thrust
