// The usual ways to overlap copies with work. Each adds up tiles, and reads what others have
// copied.
#pragma once

#include "common.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

namespace pipelines {

namespace cg = cooperative_groups;
constexpr int size = 64, tiles = 7, stages = 3;

__global__ void with_groups(const int* in, int* out) {
    __shared__ int ring[stages][size];
    const int t = threadIdx.x;
    int sum = 0;
    for (int step = 1 - stages; step < tiles; ++step) {
        if (const int ahead = step + stages - 1; ahead < tiles) {
            __pipeline_memcpy_async(&ring[ahead % stages][t], &in[ahead * size + t], sizeof(int));
        }
        __pipeline_commit();
        __pipeline_wait_prior(stages - 1);
        __syncthreads();
        sum += step < 0 ? 0 : ring[step % stages][size - 1 - t];
        __syncthreads();
    }
    out[t] = sum;
}

__global__ void with_cooperative_groups(const int* in, int* out) {
    __shared__ int tile[size];
    const cg::thread_block block = cg::this_thread_block();
    for (int step = 0; step < tiles; ++step) {
        cg::memcpy_async(block, tile, in + step * size, sizeof tile);
        cg::wait(block);
        out[threadIdx.x] += tile[size - 1 - threadIdx.x];
        block.sync();
    }
}

template <size_t alignment>
__global__ void with_barrier(const int* in, int* out) {
    __shared__ alignas(16) int tile[size];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const cg::thread_block block = cg::this_thread_block();
    if (threadIdx.x == 0) {
        init(&barrier, size);
        fence_proxies();
    }
    block.sync();
    for (int step = 0; step < tiles; ++step) {
        cuda::memcpy_async(block, tile, in + step * size,
                           cuda::aligned_size_t<alignment>(sizeof tile), barrier);
        barrier.arrive_and_wait();
        out[threadIdx.x] += tile[size - 1 - threadIdx.x];
        barrier.arrive_and_wait();
    }
}

__global__ void with_pipeline(const int* in, int* out) {
    __shared__ int ring[stages][size];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> state;
    const cg::thread_block block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int step = 0, ahead = 0; step < tiles; ++step) {
        for (; ahead < tiles && ahead < step + stages; ++ahead) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, ring[ahead % stages], in + ahead * size, sizeof ring[0],
                               pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[threadIdx.x] += ring[step % stages][size - 1 - threadIdx.x];
        pipeline.consumer_release();
    }
}

// A third warp only copies.
__global__ void with_producer(const int* in, int* out) {
    __shared__ alignas(16) int ring[stages][size];
    __shared__ uint64_t full[stages], empty[stages];
    const int t = threadIdx.x;
    if (t < stages) {
        start_barrier(&full[t], 1);
        start_barrier(&empty[t], 2);
        fence_proxies();
    }
    __syncthreads();
    for (int step = 0; step < tiles && t <= size; ++step) {
        const int stage = step % stages, parity = step / stages % 2;
        if (t == size) {
            wait_for_phase(&empty[stage], parity ^ 1);
            arrive(&full[stage], sizeof ring[0]);
            load_in_bulk(ring[stage], in + step * size, sizeof ring[0], &full[stage]);
            continue;
        }
        wait_for_phase(&full[stage], parity);
        out[t] += ring[stage][size - 1 - t];
        __syncwarp();
        if (t % 32 == 0) {
            arrive(&empty[stage]);
        }
    }
}

EXAMPLE(pipelines) {
    const Device<int> in(tabulate<int>(tiles * size, [](int i) { return i * i; }));
    const std::vector<int> expected = tabulate<int>(size, [](int t) {
        int sum = 0;
        for (int i = size - 1 - t; i < tiles * size; i += size) {
            sum += i * i;
        }
        return sum;
    });
    for (const auto kernel : {with_groups, with_cooperative_groups, with_barrier<4>,
                              with_barrier<16>, with_pipeline, with_producer}) {
        const Device<int> out(size);
        kernel<<<1, kernel == with_producer ? size + 32 : size>>>(in.data(), out.data());
        EXPECT(out.is(expected));
    }
}

// No thread reads another's piece, so none needs a barrier.
__global__ void copy_in_part(const uint4* in, uint4* out) {
    __shared__ uint4 tile[2][32];
    const unsigned t = threadIdx.x;
    asm volatile("{ .reg .pred p; setp.gt.u32 p, %3, 8;"
                 "cp.async.cg.shared.global [%0], [%2], 16, %3;"
                 "cp.async.ca.shared.global.L2::128B [%1], [%2], 16, p; cp.async.wait_all; }" ::"r"(
                     shared_address(&tile[0][t])),
                 "r"(shared_address(&tile[1][t])), "l"(in + t), "r"(t % 17)
                 : "memory");
    out[t] = tile[0][t];
    out[32 + t] = tile[1][t];
}

EXAMPLE(copies_that_fill_with_zeros) {
    const Device<unsigned> in(random_words(128, integers)), out(256);
    copy_in_part<<<1, 32>>>(reinterpret_cast<uint4*>(in.data()),
                            reinterpret_cast<uint4*>(out.data()));
    print_digest("cp.async in part", out);
}

__global__ void produce(int* data) {
    cudaTriggerProgrammaticLaunchCompletion();
    data[threadIdx.x] = 3;
}

// Its own output is none of the first kernel's business.
__global__ void consume(const int* data, int* out) {
    out[threadIdx.x] = 1;
    if (threadIdx.x == 0) {
        cudaGridDependencySynchronize();
    }
    __syncthreads();
    out[threadIdx.x] += data[threadIdx.x];
}

EXAMPLE(dependent_launch) {
    const Device<int> data(size), out(size);
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {1, size, 0, nullptr, &early, 1};
    produce<<<1, size>>>(data.data());
    EXPECT_OK(cudaLaunchKernelEx(&config, consume, data.data(), out.data()));
    EXPECT(out.is(std::vector<int>(size, 4)));
}

} // namespace pipelines
