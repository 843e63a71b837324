// The groups that a kernel starts with, its block, cluster and grid, and the type that holds any.
#pragma once

#include "../cuda_runtime.h"

GPULAB_BOTH_SIDES_BEGIN

namespace cooperative_groups {

// The classes derived from this add no state that sync() needs, so functions can take them by
// value as a thread_group.
class thread_group {
public:
    unsigned num_threads() const {
        switch (kind_) {
        case Kind::lanes:
            return __popc(lanes_);
        case Kind::warps:
            return width_;
        case Kind::block:
            return block_size();
        case Kind::cluster:
            return block_size() * __clusterSizeInBlocks();
        default:
            return block_size() * gridDim.x * gridDim.y * gridDim.z;
        }
    }
    unsigned size() const { return num_threads(); }

    unsigned thread_rank() const {
        const unsigned in_block = gpulab::emulator::thread_rank();
        switch (kind_) {
        case Kind::lanes:
            return __popc(lanes_ & ((1U << in_block % warpSize) - 1));
        case Kind::warps:
            return in_block % width_;
        case Kind::block:
            return in_block;
        case Kind::cluster:
            return block_size() * __clusterRelativeBlockRank() + in_block;
        default:
            return static_cast<unsigned>(block_in_grid() * block_size() + in_block);
        }
    }

    void sync() const {
        if (kind_ == Kind::lanes) {
            __syncwarp(lanes_);
        } else if (kind_ == Kind::warps) {
            sync_warps();
        } else if (kind_ == Kind::block) {
            __barrier_sync(0);
        } else if (kind_ == Kind::cluster) {
            asm volatile("barrier.cluster.any_gpu.arrive; barrier.cluster.any_gpu.wait;" ::
                             : "memory");
        } else {
            gpulab_emulator_grid_barrier();
        }
    }

protected:
    enum class Kind { lanes, warps, block, cluster, grid };

    explicit thread_group(Kind kind, unsigned lanes = ~0U) : kind_(kind), lanes_(lanes) {}

    static unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned long long block_in_grid() {
        return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
    }

    Kind kind_;
    unsigned lanes_;               // of the caller's warp
    unsigned width_ = 0;           // of a tile of several warps
    unsigned* arrivals_ = nullptr; // of that tile's warps, at all of its barriers so far

private:
    void sync_warps() const {
        __syncwarp(~0U);
        if (gpulab::emulator::lane() == 0) {
            const unsigned warps = width_ / warpSize;
            unsigned count = 0;
            asm volatile("atom.acq_rel.cta.add.u32 %0, [%1], 1;"
                         : "=r"(count)
                         : "l"(arrivals_)
                         : "memory");
            // NOLINTNEXTLINE(bugprone-infinite-loop): the asm changes the count
            for (const unsigned round = count / warps; count / warps == round;) {
                asm volatile("ld.acquire.cta.u32 %0, [%1];"
                             : "=r"(count)
                             : "l"(arrivals_)
                             : "memory");
            }
        }
        __syncwarp(~0U);
    }

    friend class lane_group;
    template <class>
    friend class warp_group;
};

// A barrier in two halves. The whole barrier takes place in the second.
class split_barrier_group : public thread_group {
public:
    struct arrival_token {};
    arrival_token barrier_arrive() const { return {}; }
    void barrier_wait(arrival_token&&) const { sync(); }

protected:
    using thread_group::thread_group;
};

// GPUs before compute capability 8.0 need this for tiles of several warps. The emulator does not.
template <unsigned most_threads = 1024>
struct block_tile_memory {};

class thread_block : public split_barrier_group {
public:
    static unsigned num_threads() { return block_size(); }
    static unsigned size() { return block_size(); }
    static unsigned thread_rank() { return gpulab::emulator::thread_rank(); }
    static void sync() { __barrier_sync(0); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }

private:
    thread_block() : split_barrier_group(Kind::block) {}
    friend thread_block this_thread_block();
};

inline thread_block this_thread_block() {
    return {};
}
template <unsigned most_threads>
thread_block this_thread_block(block_tile_memory<most_threads>&) {
    return this_thread_block();
}

class cluster_group : public thread_group {
public:
    struct arrival_token {};

    cluster_group() : thread_group(Kind::cluster) {}
    static void sync() { barrier_wait(barrier_arrive()); }
    static arrival_token barrier_arrive() {
        __cluster_barrier_arrive();
        return {};
    }
    static void barrier_wait(arrival_token&& = {}) { __cluster_barrier_wait(); }

    static unsigned num_blocks() { return __clusterSizeInBlocks(); }
    static unsigned block_rank() { return __clusterRelativeBlockRank(); }
    static unsigned num_threads() { return num_blocks() * block_size(); }
    static unsigned size() { return num_threads(); }
    static unsigned thread_rank() {
        return block_rank() * block_size() + gpulab::emulator::thread_rank();
    }
    static dim3 block_index() { return __clusterRelativeBlockIdx(); }
    static dim3 dim_blocks() { return __clusterDim(); }
    static dim3 dim_threads() {
        const dim3 blocks = dim_blocks();
        return {blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z};
    }
    static dim3 thread_index() {
        const dim3 block = block_index();
        return {block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                block.z * blockDim.z + threadIdx.z};
    }

    template <class T>
    static T* map_shared_rank(T* pointer, int rank) {
        return static_cast<T*>(
            __cluster_map_shared_rank(const_cast<const std::remove_cv_t<T>*>(pointer), rank));
    }
    static unsigned query_shared_rank(const void* pointer) {
        return __cluster_query_shared_rank(pointer);
    }
};

inline cluster_group this_cluster() {
    return {};
}

class grid_group : public split_barrier_group {
public:
    using Count = unsigned long long;
    grid_group() : split_barrier_group(Kind::grid) {}
    bool is_valid() const { return gpulab_emulator_is_cooperative() != 0; }
    static Count num_blocks() { return Count{gridDim.x} * gridDim.y * gridDim.z; }
    static Count block_rank() { return block_in_grid(); }
    static Count num_threads() { return num_blocks() * block_size(); }
    static Count size() { return num_threads(); }
    static Count thread_rank() {
        return block_rank() * block_size() + gpulab::emulator::thread_rank();
    }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_clusters() { return __clusterGridDimInClusters(); }
    static dim3 cluster_index() { return __clusterIdx(); }
    static Count num_clusters() { return num_blocks() / __clusterSizeInBlocks(); }
    static Count cluster_rank() {
        const dim3 index = cluster_index(), size = dim_clusters();
        return index.x + size.x * (index.y + Count{size.y} * index.z);
    }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

inline grid_group this_grid() {
    return {};
}

} // namespace cooperative_groups

GPULAB_BOTH_SIDES_END
