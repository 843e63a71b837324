// Cooperative groups beyond a warp, and libcu++'s ways for threads to wait for each other.
#pragma once

#include "common.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/limits>
#include <cuda_pipeline.h>

#ifdef __NVCC__
#pragma nv_diag_suppress static_var_with_dynamic_init
#endif

namespace groups {

namespace cg = cooperative_groups;

__global__ void use_wide_tiles() {
    __shared__ cg::block_tile_memory<256> room;
    __shared__ int notes[256];
    const auto block = cg::this_thread_block(room);
    const auto large = cg::tiled_partition<128>(block);
    const auto tile = cg::tiled_partition<64>(large);
    const int self = block.thread_rank(), rank = tile.thread_rank(), first = self - rank;
    assert(tile.meta_group_size() == 2 && tile.meta_group_rank() == self / 64 % 2);
    assert(cg::group_size(large) == 128 &&
           cg::thread_rank(cg::tiled_partition<8>(tile)) == self % 8);

    // Tiles do not wait for each other, so each may meet a different number of times.
    for (int round = 0; round <= self / 64; ++round) {
        notes[self] = self + round;
        tile.sync();
        assert(notes[self ^ 63] == (self ^ 63) + round);
        tile.sync();
    }
    assert(cg::reduce(large, self, cg::greater<int>()) == (self | 127));
    assert(cg::inclusive_scan(tile, rank) == rank * (rank + 1) / 2);
    assert(cg::exclusive_scan(large, 2.0) == 2.0 * (self % 128));
    assert(tile.shfl(self, 37) == first + 37);
    assert(bool(tile.any(self == 100)) == (first == 64) &&
           bool(tile.all(self != 100)) == (first != 64));
    assert(cg::invoke_one_broadcast(tile, [&](int more) { return first + more; }, 5) == first + 5);
}

EXAMPLE(tiles_of_several_warps) {
    use_wide_tiles<<<2, dim3(32, 8)>>>();
}

__global__ void combine_into_atomics(int* totals, int* claimed) {
    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    using Total = cuda::atomic_ref<int, cuda::thread_scope_device>;
    cg::reduce_update_async(warp, Total(totals[0]), int(threadIdx.x), cg::plus<int>());
    cg::reduce_store_async(warp, totals + 3 + warp.meta_group_rank(), int(threadIdx.x),
                           cg::less<int>());
    const int at = cg::exclusive_scan_update(warp, Total(totals[1]), 2);
    claimed[at] = claimed[at + 1] = 1;
    cg::invoke_one(block, [&] { ++totals[2]; });
    auto token = block.barrier_arrive();
    block.barrier_wait(static_cast<decltype(token)&&>(token));
    assert(totals[2] == 1);
}

EXAMPLE(groups_and_atomics) {
    const Device<int> totals(5), claimed(128);
    combine_into_atomics<<<1, 64>>>(totals.data(), claimed.data());
    EXPECT(totals.is({2016, 128, 1, 0, 32}));
    EXPECT(claimed.is(std::vector(128, 1)));
}

__device__ cuda::atomic<float, cuda::thread_scope_device> weight{0.5F};
__device__ cuda::std::atomic<int> is_ready{0};
__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock{1};

__global__ void wait_for_each_other(int* data) {
    using Latch = cuda::latch<cuda::thread_scope_block>;
    __shared__ uint64_t room[sizeof(Latch)];
    if (threadIdx.x == 0) {
        new (room) Latch(blockDim.x);
    }
    __syncthreads();
    weight.fetch_add(1, cuda::memory_order_relaxed);
    if (threadIdx.x == 63) {
        data[0] = 42;
        is_ready.store(1, cuda::std::memory_order_release);
    } else if (threadIdx.x == 0) {
        is_ready.wait(0, cuda::std::memory_order_acquire);
        data[1] = data[0];
    }
    lock.acquire();
    ++data[2];
    lock.release();
    reinterpret_cast<Latch*>(room)->arrive_and_wait();
    assert(data[2] == 128 && weight.load() == 128.5F);

    cuda::atomic_ref<int, cuda::thread_scope_block> most(data[3]);
    for (int seen = most.load(); !most.compare_exchange_weak(seen, max(seen, int(threadIdx.x)));) {
    }
    const cuda::std::array<int, 2> ends = {0, cuda::std::numeric_limits<signed char>::max()};
    cuda::atomic_ref<int>(data[4]).fetch_min(ends[0] - ends[1]);
}

EXAMPLE(atomics_locks_and_latches) {
    const Device<int> data(5);
    wait_for_each_other<<<1, 128>>>(data.data());
    EXPECT(data.is({42, 42, 128, 127, -127}));
}

__global__ void pass_round(int* out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int ring[96];
    if (threadIdx.x == 0) {
        init(&barrier, blockDim.x);
    }
    __syncthreads();
    if (threadIdx.x >= 96) {
        barrier.arrive_and_drop();
        return;
    }
    int value = threadIdx.x;
    for (int round = 0; round < 5; ++round) {
        ring[threadIdx.x] = value;
        barrier.wait(barrier.arrive());
        value = ring[(threadIdx.x + 7) % 96];
        barrier.arrive_and_wait();
    }
    out[threadIdx.x] = value;
}

EXAMPLE(barrier_objects) {
    const Device<int> out(96);
    pass_round<<<1, 128>>>(out.data());
    EXPECT(out.is(tabulate<int>(96, [](int at) { return (at + 35) % 96; })));
}

__global__ void copy_in_every_way(const int* in) {
    __shared__ __align__(16) int tiles[4][64];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const auto block = cg::this_thread_block();
    const int self = threadIdx.x, other = 63 - self;
    if (self == 0) {
        init(&barrier, 64);
    }
    cg::memcpy_async(block, tiles[0], in, sizeof tiles[0]);
    cg::wait(block);
    assert(tiles[0][other] == other);

    cuda::memcpy_async(block, tiles[1], in + 64, cuda::aligned_size_t<16>(sizeof tiles[1]),
                       barrier);
    barrier.arrive_and_wait();
    assert(tiles[1][other] == 64 + other);

    auto own = cuda::make_pipeline();
    own.producer_acquire();
    cuda::memcpy_async(&tiles[2][self], in + other, sizeof(int), own);
    own.producer_commit();
    cuda::pipeline_consumer_wait_prior<0>(own);
    assert(tiles[2][self] == other);
    own.consumer_release();

    __pipeline_memcpy_async(&tiles[3][self], in + 256 + self, 4, 3);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    assert(tiles[3][self] == self);
}

// One warp fills two stages in turn, and two others empty them.
__global__ void produce_and_consume(const int* in, int* sums) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int stages[2][32];
    const bool produces = threadIdx.x < 32;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                        produces ? cuda::pipeline_role::producer
                                                 : cuda::pipeline_role::consumer);
    for (int turn = 0; turn < 7; ++turn) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&stages[turn % 2][threadIdx.x], in + 32 * turn + threadIdx.x,
                               sizeof(int), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            sums[threadIdx.x - 32] += stages[turn % 2][threadIdx.x % 32];
            pipeline.consumer_release();
        }
    }
}

EXAMPLE(asynchronous_copies) {
    const Device<int> in(tabulate<int>(320, [](int at) { return at; })), sums(64);
    copy_in_every_way<<<1, 64>>>(in.data());
    produce_and_consume<<<1, 96>>>(in.data(), sums.data());
    EXPECT(sums.is(tabulate<int>(64, [](int at) { return 32 * 21 + 7 * (at % 32); })));
}

} // namespace groups
