#include "problem.h"

#include <cuda_runtime.h>

// A thread for each query, with a rescale at every key.
__global__ void attend(Problem p) {
    __shared__ float key[128], value[128];
    const size_t width = p.dimension, head = blockIdx.y * width * p.length;
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float query[128], sums[128] = {}, top = -INFINITY, total = 0;
    for (size_t d = 0; d < width && i < p.length; ++d) {
        query[d] = p.q[head + i * width + d];
    }
    for (unsigned j = 0; j < p.length; ++j) {
        __syncthreads();
        for (size_t d = threadIdx.x; d < width; d += blockDim.x) {
            key[d] = p.k[head + j * width + d];
            value[d] = p.v[head + j * width + d];
        }
        __syncthreads();
        if (i >= p.length || (p.causal && j > i)) {
            continue;
        }
        float score = 0;
        for (size_t d = 0; d < width; ++d) {
            score += query[d] * key[d];
        }
        score /= sqrtf(static_cast<float>(width));
        const float rescale = expf(top - fmaxf(top, score));
        top = fmaxf(top, score);
        const float weight = expf(score - top);
        total = total * rescale + weight;
        for (size_t d = 0; d < width; ++d) {
            sums[d] = sums[d] * rescale + weight * value[d];
        }
    }
    for (size_t d = 0; d < width && i < p.length; ++d) {
        p.o[head + i * width + d] = __float2bfloat16(sums[d] / total);
    }
}

void solve(const Problem& p) {
    attend<<<dim3((p.length + 31) / 32, p.heads), 32>>>(p);
}
