// Mistakes with today's CUDA. A comment such as "// NAME: error race" marks the line that the first
// finding of the example NAME must name.
#include "common.h"

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <cuda/ptx>
#include <cuda_pipeline.h>
#include <mma.h>

using namespace nvcuda::wmma;

#define KERNEL(name, blocks, threads)                                                              \
    __global__ void name(int* data);                                                               \
    EXAMPLE(name) {                                                                                \
        name<<<blocks, threads>>>(Array<int>(1024).data());                                        \
    }                                                                                              \
    __global__ void name(int* data)
#define T static_cast<int>(threadIdx.x)

KERNEL(source_changed_too_soon, 1, 32) {
    __shared__ int tile[32];
    __pipeline_memcpy_async(&tile[T], &data[T], sizeof(int));
    __pipeline_commit();
    data[T] = 1; // source_changed_too_soon: error unfinished_copy
    __pipeline_wait_prior(0);
}

KERNEL(never_committed, 1, 32) {
    __shared__ int tile[32];
    __pipeline_memcpy_async(&tile[T], &data[T], sizeof(int));
    __pipeline_wait_prior(0);
    data[32 + T] = tile[T]; // never_committed: error unfinished_copy
}

__device__ void load_tile(int* tile, const int* from, uint64_t* full, unsigned expected) {
    if (T == 0) {
        start_barrier(full, 1);
        fence_proxies();
        arrive(full, expected);
        load_in_bulk(tile, from, 128, full);
    }
    __syncthreads();
}

KERNEL(bulk_load_not_awaited, 1, 32) {
    __shared__ alignas(16) int tile[32];
    __shared__ uint64_t full;
    load_tile(tile, data, &full, 128);
    data[32 + T] = tile[T]; // bulk_load_not_awaited: error unfinished_copy
}

KERNEL(wait_for_the_wrong_phase, 1, 32) {
    __shared__ alignas(16) int tile[32];
    __shared__ uint64_t full;
    if (T == 0) {
        start_barrier(&full, 1);
    }
    __syncthreads();
    wait_for_phase(&full, 1);
    __syncthreads();
    if (T == 0) {
        arrive(&full, 128);
        load_in_bulk(tile, data, 128, &full);
    }
    __syncthreads();
    data[32 + T] = tile[T]; // wait_for_the_wrong_phase: error unfinished_copy
}

KERNEL(too_many_bytes, 1, 32) {
    __shared__ alignas(16) int tile[32];
    __shared__ uint64_t full;
    load_tile(tile, data, &full, 256);
    while (!cuda::ptx::mbarrier_try_wait_parity(&full, 0)) { // too_many_bytes: error endless_wait
    }
}

KERNEL(tile_refilled_during_a_store, 1, 1) {
    __shared__ alignas(16) int tile[4];
    tile[0] = tile[1] = tile[2] = tile[3] = 1;
    fence_proxies();
    store_in_bulk(data, tile, 16);
    tile[0] = 2; // tile_refilled_during_a_store: error unfinished_copy
    wait_for_stores();
}

KERNEL(tile_refilled_during_a_product, 1, 128) {
    __shared__ alignas(128) uint4 tile[128];
    tile[T] = {};
    fence_proxies();
    __syncthreads();
    float d[4] = {};
    const uint64_t both = shared_address(tile) / 16 | 8 << 16 | 16ULL << 32;
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, "
                 "%1, %2, %3}, %4, %4, 1, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "l"(both)
                 : "memory");
    __syncthreads();
    tile[T].x = 1; // tile_refilled_during_a_product: error unfinished_copy
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

KERNEL(accumulator_never_filled, 1, 32) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum; // accumulator_never_filled: error unwritten
    fill_fragment(a, 1.0F);
    fill_fragment(b, 1.0F);
    mma_sync(sum, a, b, sum);
    store_matrix_sync(reinterpret_cast<float*>(data), sum, 16, mem_row_major);
}

KERNEL(fragment_misaligned, 1, 32) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    const half* const start = reinterpret_cast<half*>(data) + 2;
    load_matrix_sync(a, start, 16); // fragment_misaligned: error misaligned
}

KERNEL(array_partly_set, 1, 32) {
    int own[8]; // array_partly_set: error unwritten
    for (int i = 0; i < 7; ++i) {
        own[i] = i;
    }
    data[T] = own[(T + data[32]) % 8] + 1;
}

KERNEL(unset_index, 1, 32) {
    int index; // unset_index: error unwritten
    if (T < 16) {
        index = T;
    }
    data[T] = data[32 + index];
}

KERNEL(block_sum_in_all, 1, 64) {
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage storage;
    const int total = Reduce(storage).Sum(T); // block_sum_in_all: error unwritten
    data[T] = total;
}

KERNEL(counter_of_one_block, 2, 32) {
    cuda::atomic_ref<int, cuda::thread_scope_block> counter(*data);
    counter.fetch_add(1); // counter_of_one_block: error race
}

KERNEL(tree_with_no_barrier, 1, 64) {
    __shared__ int sums[64];
    sums[T] = T;
    __syncthreads();
    for (int gap = 32; gap > 0; gap /= 2) {
        if (T < gap) {
            sums[T] += sums[T + gap]; // tree_with_no_barrier: error race
        }
    }
}

KERNEL(sweep_with_no_barrier, 1, 64) {
    __shared__ int sums[128];
    sums[T] = sums[64 + T] = T;
    __syncthreads();
    for (int gap = 1; gap < 128; gap *= 2) {
        if (const int i = 2 * gap * (T + 1) - 1; i < 128) {
            sums[i] += sums[i - gap]; // sweep_with_no_barrier: error race
        }
    }
}

KERNEL(cleared_with_no_barrier, 1, 64) {
    __shared__ int bins[64];
    bins[T] = 0;
    atomicAdd(&bins[63 - T], 1); // cleared_with_no_barrier: error race
}

KERNEL(total_scaled_with_no_barrier, 1, 64) {
    __shared__ int total;
    if (T == 0) {
        total = 6;
    }
    __syncthreads();
    if (T == 0) {
        total /= 2;
    }
    data[T] = total; // total_scaled_with_no_barrier: error race
}

KERNEL(total_cleared_by_one_block, 2, 1) {
    if (blockIdx.x == 0) {
        *data = 1;
    }
    atomicAdd(data, 1); // total_cleared_by_one_block: error race
}

KERNEL(lock_with_no_fence, 2, 1) {
    while (atomicCAS(&data[0], 0, 1) != 0) {
    }
    *static_cast<volatile int*>(&data[1]) = blockIdx.x + 1; // lock_with_no_fence: error race
    atomicExch(&data[0], 0);
}

EXAMPLE(used_before_its_allocation) {
    cudaStream_t owner, user;
    cudaStreamCreate(&owner);
    cudaStreamCreate(&user);
    int* data;
    cudaMallocAsync(&data, 128, owner);
    cudaMemsetAsync(data, 0, 128, user); // used_before_its_allocation: error missing_wait
}

static __global__ void set_to_one(int* value) {
    *value = 1;
}

EXAMPLE(freeing_is_no_wait) {
    int *answer, *pooled;
    cudaMallocManaged(&answer, sizeof *answer);
    cudaMallocAsync(&pooled, 128, nullptr);
    set_to_one<<<1, 1>>>(answer);
    cudaFree(nullptr);
    cudaFree(pooled);
    std::printf("%d\n", *answer); // freeing_is_no_wait: error missing_wait
}

static __global__ void allocate(void** memory) {
    *memory = malloc(sizeof(int));
}

EXAMPLE(copy_from_heap) {
    void** heap;
    int value;
    cudaMallocManaged(&heap, sizeof *heap);
    allocate<<<1, 1>>>(heap);
    cudaDeviceSynchronize();
    cudaMemcpy(&value, *heap, 4, cudaMemcpyDefault); // copy_from_heap: warning invalid_argument
}

static cudaGraphExec_t graph_that_copies(int* data, cudaStream_t stream) {
    const int values[32] = {};
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
    cudaMemcpyAsync(data, values, 128, up, stream); // dead_array: error use_after_free
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    return ready;
}

EXAMPLE(dead_array) {
    const Array<int> data(32);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraphLaunch(graph_that_copies(data.data(), stream), stream);
}

EXAMPLE(stream_from_before_a_reset) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaDeviceReset();
    cudaStreamSynchronize(stream); // stream_from_before_a_reset: warning invalid_handle
}

KERNEL(later_gpu, 1, 32) {
    asm volatile("tcgen05.fence::before_thread_sync;"); // later_gpu: error unsupported
}
