// A thread's place in its cluster, that cluster's barrier, and pointers into its other blocks.
#pragma once

#include "builtins.h"

#define GPULAB_EXTENT(name, registers)                                                             \
    __device__ inline dim3 name() {                                                                \
        return {static_cast<unsigned>(__nvvm_read_ptx_sreg_##registers##_x()),                     \
                static_cast<unsigned>(__nvvm_read_ptx_sreg_##registers##_y()),                     \
                static_cast<unsigned>(__nvvm_read_ptx_sreg_##registers##_z())};                    \
    }
GPULAB_EXTENT(__clusterDim, cluster_nctaid)
GPULAB_EXTENT(__clusterRelativeBlockIdx, cluster_ctaid)
GPULAB_EXTENT(__clusterGridDimInClusters, nclusterid)
GPULAB_EXTENT(__clusterIdx, clusterid)
#undef GPULAB_EXTENT

__device__ inline unsigned __clusterRelativeBlockRank() {
    return __nvvm_read_ptx_sreg_cluster_ctarank();
}
__device__ inline unsigned __clusterSizeInBlocks() {
    return __nvvm_read_ptx_sreg_cluster_nctarank();
}
__device__ inline unsigned __clusterDimIsSpecified() {
    return __clusterSizeInBlocks() > 1;
}

__device__ inline void __cluster_barrier_arrive() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
}
__device__ inline void __cluster_barrier_arrive_relaxed() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
__device__ inline void __cluster_barrier_wait() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}
__device__ inline void __threadfence_cluster() {
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
}

__device__ inline void* __cluster_map_shared_rank(const void* pointer, unsigned rank) {
    void* mapped = nullptr;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(rank));
    return mapped;
}
__device__ inline unsigned __cluster_query_shared_rank(const void* pointer) {
    unsigned rank = 0;
    asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(pointer));
    return rank;
}
