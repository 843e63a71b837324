#include "backend_kernels.h"

#include <cooperative_groups.h>

#include <numeric>

__global__ void store(int* data, long index) {
    data[index] = 1;
}

__global__ void take_tickets(int* data) {
    data[1 + blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(data, 1);
}

__global__ void sum_ranks(int* totals, int rounds) {
    __shared__ int sums[32];
    const auto grid = cooperative_groups::this_grid();
    for (int round = 0; round < rounds; ++round) {
        int sum = static_cast<int>(threadIdx.x) + (round > 0 ? totals[round - 1] % 7 : 0);
        for (int half = 16; half > 0; half /= 2) {
            sum += __shfl_xor_sync(~0U, sum, half);
        }
        sums[threadIdx.x / 32] = sum;
        __syncthreads();
        if (threadIdx.x == 0) {
            atomicAdd(&totals[round], std::accumulate(sums, sums + blockDim.x / 32, 0));
        }
        if (rounds > 1) {
            grid.sync();
        }
    }
}

__global__ void split_in_one_block(int block) {
    if (static_cast<int>(blockIdx.x) == block && threadIdx.x == 3) {
        __syncthreads();
    }
    cooperative_groups::this_grid().sync();
}

__device__ int recurse(const volatile int* depth) {
    const volatile int deeper = *depth + 1;
    return deeper < 0 ? 0 : recurse(&deeper) + deeper;
}

__global__ void overflow(int* data) {
    *data = recurse(data);
}

__global__ void store_shared(int index) {
    extern __shared__ int words[];
    words[index] = 1;
}

__global__ void count_forever(int* data) {
    while (*data >= 0) {
        *data ^= 1;
        __syncthreads();
    }
}
