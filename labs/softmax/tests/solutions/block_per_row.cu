#include "problem.h"

#include <cuda_runtime.h>

// A tree in shared memory. The powers wait in y.
__device__ float reduce(float value, bool is_sum) {
    __shared__ float values[64];
    __syncthreads();
    values[threadIdx.x] = value;
    for (unsigned half = 32; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            const float other = values[threadIdx.x + half];
            values[threadIdx.x] = value = is_sum ? value + other : fmaxf(value, other);
        }
    }
    __syncthreads();
    return values[0];
}

__global__ void rows(const float* x, float* y, size_t columns) {
    const size_t end = (blockIdx.x + 1) * columns;
    const size_t first = blockIdx.x * columns + threadIdx.x;
    float top = -INFINITY;
    for (size_t i = first; i < end; i += 64) {
        top = fmaxf(top, x[i]);
    }
    top = reduce(top, false);
    float sum = 0;
    for (size_t i = first; i < end; i += 64) {
        sum += y[i] = expf(x[i] - top);
    }
    sum = reduce(sum, true);
    for (size_t i = first; i < end; i += 64) {
        y[i] /= sum;
    }
}

void solve(const Problem& p) {
    rows<<<p.rows, 64>>>(p.x, p.y, p.columns);
}
