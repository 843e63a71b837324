// Clusters of blocks, and barriers that count bytes. Both need compute capability 9.0.
#pragma once

#include <gpulab/kernel.h>
#include <gpulab/shared_address.h>

#include <cstdint>

namespace gpulab {

// As `launch`. Each `cluster_blocks` blocks along x run together, and reach each other's shared
// memory.
template <class... Params, class... Args>
[[gnu::always_inline]] inline void launch_clusters(void (*kernel)(Params...), const Shape& shape,
                                                   unsigned cluster_blocks, const Args&... args) {
    detail::allow_shared_bytes(kernel, shape.shared_bytes);
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {cluster_blocks, 1, 1};
    const cudaLaunchConfig_t config{shape.blocks, shape.threads, shape.shared_bytes,
                                    shape.stream, &attribute,    cluster_blocks > 1 ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, args...), "kernel launch");
}

// The two halves of a barrier for all threads of a cluster. Of what they wrote before it, only the
// initialisation of an Mbarrier is sure to be seen after it.
__device__ inline void arrive_in_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

__device__ inline void wait_for_cluster() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

// A barrier in shared memory. A phase ends when all its arrivals and expected bytes have come.
class Mbarrier {
public:
    __device__ void initialise(unsigned arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                     "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(&word_)),
                     "r"(arrivals)
                     : "memory");
    }

    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&word_))
                     : "memory");
    }

    __device__ void arrive_in_block(unsigned block) {
        asm volatile(
            "mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(shared_address(&word_, block))
            : "memory");
    }

    __device__ void arrive_and_expect(unsigned bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(&word_)),
            "r"(bytes)
            : "memory");
    }

    // Waits for the end of a phase, counted from 0. It must be the current one or the one before.
    __device__ void wait(unsigned phase) {
        // NOLINTNEXTLINE(bugprone-infinite-loop): it does not see what asm writes
        for (unsigned has_ended = 0; has_ended == 0;) {
            asm volatile("{ .reg .pred ended;"
                         "mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2;"
                         "selp.u32 %0, 1, 0, ended; }"
                         : "=r"(has_ended)
                         : "r"(shared_address(&word_)), "r"(phase % 2)
                         : "memory");
        }
    }

private:
    std::uint64_t word_;
};

} // namespace gpulab
