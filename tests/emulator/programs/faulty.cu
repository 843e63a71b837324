// Mistakes that the emulator must explain. The tests find lines by the names in [brackets].
#include "example.h"

#include <cassert>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

// An example whose kernel gets 256 ints as `data`, and the thread's place in its block as `t`.
#define KERNEL(name, launch)                                                                       \
    __device__ void body_##name(int* data, int t);                                                 \
    __global__ void name(int* data) {                                                              \
        body_##name(data, threadIdx.x);                                                            \
    }                                                                                              \
    EXAMPLE(name) {                                                                                \
        const Array<int> data(256);                                                                \
        launch;                                                                                    \
    }                                                                                              \
    __device__ void body_##name(int* data, int t)
#define ORDINARY(name, ...) KERNEL(name, (name<<<__VA_ARGS__>>>(data.data())))
#define COOPERATIVE(name, ...) KERNEL(name, launch_together(name, __VA_ARGS__, data.data()))

ORDINARY(barrier_in_a_branch, 1, 64) {
    if (t < 32) {
        __syncthreads(); // [inner barrier]
    }
    data[t] = t;
    __syncthreads(); // [outer barrier]
}

ORDINARY(skipped_barrier, 1, 64) {
    if (t < 16) {
        __syncthreads(); // [skipped_barrier]
    }
    data[t] = t;
}

ORDINARY(mask_omits_caller, 1, 32) {
    data[t] = __shfl_sync(0xf, t, 0); // [mask_omits_caller]
}

ORDINARY(lane_never_comes, 1, 32) {
    if (t < 16) {
        data[t] = __shfl_down_sync(all_lanes, t, 1); // [lonely shuffle]
    }
    __syncthreads(); // [barrier after shuffle]
}

ORDINARY(masks_differ, 1, 32) {
    data[t] = __ballot_sync(t == 5 ? 0xff : all_lanes, 1); // [masks_differ]
}

ORDINARY(odd_width, 1, 32) {
    data[t] = __shfl_sync(all_lanes, t, 0, 3 + data[t]); // [odd_width]
}

ORDINARY(absent_source, 1, 20) {
    data[t] = __shfl_down_sync(all_lanes, t, 16); // [absent_source]
}

ORDINARY(ordinary_grid_sync, 2, 32) {
    cg::this_grid().sync(); // [ordinary_grid_sync]
}

COOPERATIVE(block_leaves_grid, 3, 32) {
    if (blockIdx.x != 1) {
        cg::this_grid().sync(); // [block_leaves_grid]
    }
}

COOPERATIVE(leader_leaves_grid, 2, 32) {
    if (t != 0) {
        cg::this_grid().sync(); // [leader_leaves_grid]
    }
}

COOPERATIVE(grid_too_large, 100000, 256) {}

ORDINARY(past_a_buffer, 3, 100) {
    data[blockIdx.x * blockDim.x + t] = t; // [past_a_buffer]
}

ORDINARY(before_a_buffer, 1, 32) {
    atomicAdd(&data[t - 1], 1); // [before_a_buffer]
}

ORDINARY(past_a_shared_array, 1, dim3(32, 2)) {
    __shared__ int first[1024], second[1024];
    first[t] = second[t] = first[1023] = 1;
    __syncthreads();
    data[t + 32 * threadIdx.y] = second[t] + first[1023 + threadIdx.y]; // [past_a_shared_array]
}

ORDINARY(past_a_shared_pointer, 1, 1) {
    __shared__ int first[1024], second[1024];
    const int* row = first + data[0];
    second[t] = 1;
    data[1] = second[t] + row[1024]; // [past_a_shared_pointer]
}

ORDINARY(past_dynamic_shared, 1, 32, 32) {
    extern __shared__ int values[];
    values[t] = t; // [past_dynamic_shared]
}

ORDINARY(too_much_shared, 1, 1) {
#ifdef GPULAB_EMULATOR // nvcc refuses it
    __shared__ volatile int first[8000], second[8000];
    first[t] = 1;
    second[t] = 2; // [too_much_shared]
#endif
}

ORDINARY(misaligned, 1, 1) {
    *reinterpret_cast<double*>(data + 1) = 1; // [misaligned]
}

ORDINARY(unwritten_shared, 1, 32) {
    __shared__ int total;
    atomicAdd(&total, t); // [unwritten_shared]
}

ORDINARY(no_barrier_after_store, 1, 64) {
    __shared__ int tile[64];
    tile[t] = t;            // [tile store]
    data[t] = tile[t ^ 32]; // [tile load]
}

ORDINARY(no_barrier_before_reuse, 1, 64) {
    __shared__ int row[64];
    for (int round = 0; round < 2; ++round) {
        row[t] = round; // [row store]
        __syncthreads();
        data[t] += row[63 - t]; // [row load]
    }
}

ORDINARY(syncwarp_is_not_enough, 1, 64) {
    __shared__ int first;
    if (t == 0) {
        first = 1; // [first store]
    }
    __syncwarp();
    data[t] = first; // [first load]
}

ORDINARY(no_barrier_after_clearing, 1, 64) {
    __shared__ int bins[64];
    bins[t] = 0;                // [bins store]
    atomicAdd(&bins[t % 4], 1); // [bins add]
    __syncthreads();
    data[t] = bins[t];
}

COOPERATIVE(no_grid_sync, 2, 64) {
    const int self = blockIdx.x * 64 + t;
    data[self] = self + 1; // [grid store]
    __syncthreads();
    data[128 + self] = data[127 - self]; // [grid load]
}

ORDINARY(no_atomic, 2, 1) {
    *data += 1; // [no_atomic]
}

ORDINARY(flag_without_fence, 2, 1) {
    if (blockIdx.x == 0) {
        data[1] = 5; // [message store]
        atomicExch(data, 1);
    } else if (atomicAdd(data, 0) == 1) {
        data[2] = data[1]; // [message load]
    }
}

ORDINARY(one_lane_sets_the_flag, 2, 32) {
    if (blockIdx.x == 0) {
        data[1 + t] = 5; // [row of one warp]
        if (t == 0) {
            __threadfence();
            atomicExch(data, 1);
        }
    } else if (atomicAdd(data, 0) == 1) {
        __threadfence();
        data[64 + t] = data[1 + t];
    }
}

ORDINARY(failed_assertion, 2, 8) {
    assert(blockIdx.x * 8 + t != 11); // [failed_assertion]
}

ORDINARY(division_by_zero, 1, 1) {
    data[0] = (t + 5) / data[1]; // [division_by_zero]
}

ORDINARY(kernel_frees_twice, 1, 1) {
    void* volatile memory = malloc(4);
    free(memory);
    free(memory); // [kernel_frees_twice]
}

__global__ void __launch_bounds__(64) store(int* data) {
    *data = 1; // [store]
}

EXAMPLE(host_pointer) {
    int on_host = 0;
    store<<<1, 1>>>(&on_host);
}

__managed__ int for_both;

EXAMPLE(managed_argument) {
    store<<<1, 1>>>(&for_both);
}

EXAMPLE(static_argument) {
    static int on_host[4];
    store<<<1, 1>>>(on_host + 1); // [static_argument]
}

__global__ void copy_referred(const int& from, int* to) {
    *to = from; // [reference]
}

EXAMPLE(reference_parameter) {
    int on_host = 1;
    copy_referred<<<1, 1>>>(on_host, Array<int>(1).data());
}

EXAMPLE(null_pointer) {
    store<<<1, 1>>>(nullptr);
}

EXAMPLE(beyond_launch_bounds) {
    store<<<1, 65>>>(Array<int>(1).data());
}

EXAMPLE(block_too_large) {
    store<<<1, dim3(64, 32)>>>(nullptr); // [block_too_large]
}

EXAMPLE(host_reads_device) {
    const Array<int> data(4);
    printf("%d\n", data.data()[2]); // [host_reads_device]
}
