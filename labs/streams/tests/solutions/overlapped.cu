#include "problem.h"

#include <cuda_runtime.h>

__global__ void twice_and_one(float* items, size_t count) {
    for (size_t i = threadIdx.x; i < count; i += blockDim.x) {
        items[i] += items[i] + 1;
    }
}

// The chunks take turns in two streams, and need no events.
void solve(const Problem& p) {
    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) {
        cudaStreamCreate(&stream);
    }
    const size_t length = (p.n + p.chunks - 1) / p.chunks;
    for (size_t first = 0; first < p.n; first += length) {
        cudaStream_t stream = streams[first / length % 2];
        const size_t count = min(length, p.n - first);
        cudaMemcpyAsync(p.buffer + first, p.x + first, 4 * count, cudaMemcpyDefault, stream);
        twice_and_one<<<1, 128, 0, stream>>>(p.buffer + first, count);
        cudaMemcpyAsync(p.y + first, p.buffer + first, 4 * count, cudaMemcpyDefault, stream);
    }
    for (cudaStream_t stream : streams) {
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
    }
}
