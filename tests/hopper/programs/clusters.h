// Blocks that use each other's shared memory.
#pragma once

#include "common.h"

#include <cooperative_groups.h>

namespace clusters {

namespace cg = cooperative_groups;

__global__ void tell_places(unsigned* out) {
    __shared__ int own;
    const cg::cluster_group cluster = cg::this_cluster();
    const cg::grid_group grid = cg::this_grid();
    const int* const next =
        cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
    const unsigned facts[] = {cluster.block_rank(),
                              cluster.thread_rank(),
                              cluster.num_threads(),
                              cluster.block_index().x,
                              cluster.block_index().y,
                              cluster.dim_blocks().y,
                              cluster.thread_index().y,
                              grid.cluster_index().x,
                              grid.cluster_index().y,
                              grid.dim_clusters().x,
                              static_cast<unsigned>(grid.cluster_rank()),
                              static_cast<unsigned>(grid.num_clusters()),
                              cluster.query_shared_rank(next),
                              __isClusterShared(next),
                              __isCtaShared(next),
                              cluster.map_shared_rank(&own, cluster.block_rank()) == &own};
    for (int i = 0; i < 16; ++i) {
        out[16 * grid.thread_rank() + i] = facts[i];
    }
}

// Each block has a part of the bins.
__global__ void __cluster_dims__(4) count(int* bins) {
    __shared__ int part[8];
    const cg::cluster_group cluster = cg::this_cluster();
    if (threadIdx.x < 8) {
        part[threadIdx.x] = 0;
    }
    cluster.sync();
    const unsigned bin = (threadIdx.x * 7 + blockIdx.x) % 32;
    atomicAdd(cluster.map_shared_rank(part, bin / 8) + bin % 8, 1);
    cluster.barrier_wait(cluster.barrier_arrive());
    if (threadIdx.x < 8) {
        atomicAdd(&bins[8 * cluster.block_rank() + threadIdx.x], part[threadIdx.x]);
    }
}

// Each block loads half a tile for both, copies a row to the other, and sends it one word.
__global__ void __cluster_dims__(2, 1, 1) share(const int* in, int* out) {
    __shared__ alignas(16) int tile[4][32];
    __shared__ int word;
    __shared__ uint64_t full;
    const cg::cluster_group cluster = cg::this_cluster();
    const unsigned t = threadIdx.x, rank = cluster.block_rank();
    const auto in_other = [&](const void* own) {
        unsigned address = shared_address(own);
        asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank ^ 1));
        return address;
    };
    tile[3][t] = 1000 * (rank + 1);
    if (t == 0) {
        start_barrier(&full, 1);
    }
    fence_proxies();
    cluster.sync();
    if (t == 0) {
        arrive(&full, 3 * sizeof tile[0] + sizeof word);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::"
                     "cluster [%0], [%1], 128, [%2], %3;" ::"r"(shared_address(tile[rank])),
                     "l"(in + 32 * rank), "r"(shared_address(&full)), "h"(uint16_t{3})
                     : "memory");
        asm volatile(
            "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], "
            "128, [%2];"
            "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%3], %4, [%2];" ::"r"(
                in_other(tile[2])),
            "r"(shared_address(tile[3])), "r"(in_other(&full)), "r"(in_other(&word)), "r"(rank + 5)
            : "memory");
    }
    wait_for_phase(&full, 0);
    out[32 * blockIdx.x + t] = tile[0][t] * tile[1][31 - t] + tile[2][t] + word;
    cluster.sync();
}

EXAMPLE(clusters) {
    const Device<unsigned> places(16 * 4 * 6 * 4);
    cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
    size.val.clusterDim = {2, 3, 1};
    const cudaLaunchConfig_t config = {dim3(4, 6), dim3(2, 2), 0, nullptr, &size, 1};
    EXPECT_OK(cudaLaunchKernelEx(&config, tell_places, places.data()));
    print_digest("places in clusters", places);

    const Device<int> bins(32);
    count<<<12, 96>>>(bins.data());
    EXPECT(bins.is(std::vector<int>(32, 36)));

    const Device<int> in(tabulate<int>(64, [](int i) { return i; })), out(128);
    share<<<4, 32>>>(in.data(), out.data());
    EXPECT(out.is(tabulate<int>(
        128, [](int i) { return i % 32 * (63 - i % 32) + (i / 32 % 2 == 0 ? 2006 : 1005); })));
}

} // namespace clusters
