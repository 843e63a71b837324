// Exercise streams/overlapped: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

__global__ void transform(float* items, size_t count) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) {
        items[i] = 2 * items[i] + 1;
    }
}

// This gives the right answer, but nothing in it can overlap.
void solve(const Problem& p) {
    // TODO: create a few streams.
    // TODO: make these three steps for each of p.chunks pieces, with cudaMemcpyAsync.
    cudaMemcpy(p.buffer, p.x, p.n * sizeof(float), cudaMemcpyHostToDevice);
    transform<<<(p.n + 255) / 256, 256>>>(p.buffer, p.n);
    cudaMemcpy(p.y, p.buffer, p.n * sizeof(float), cudaMemcpyDeviceToHost);
    // TODO: wait for the streams, and destroy them.
}
