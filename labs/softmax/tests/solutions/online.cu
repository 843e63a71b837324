#include "problem.h"

#include <cuda_runtime.h>

__device__ void join(float& top, float& sum, float other_top, float other_sum) {
    const float higher = fmaxf(top, other_top);
    sum = sum * expf(top - higher) + other_sum * expf(other_top - higher);
    top = higher;
}

// One warp for each row, with a rescale at every item.
__global__ void rows(const float* x, float* y, size_t columns) {
    const size_t end = (blockIdx.x + 1) * columns;
    const size_t first = blockIdx.x * columns + threadIdx.x;
    float top = -1e30F;
    float sum = 0;
    for (size_t i = first; i < end; i += 32) {
        join(top, sum, x[i], 1);
    }
    for (int mask = 1; mask < 32; mask *= 2) {
        join(top, sum, __shfl_xor_sync(~0U, top, mask), __shfl_xor_sync(~0U, sum, mask));
    }
    for (size_t i = first; i < end; i += 32) {
        y[i] = expf(x[i] - top) / sum;
    }
}

void solve(const Problem& p) {
    rows<<<p.rows, 32>>>(p.x, p.y, p.columns);
}
