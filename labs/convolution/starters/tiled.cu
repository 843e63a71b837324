// Exercise convolution/tiled: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr int side = 32;

__constant__ float filter[widest_filter * widest_filter];

__global__ void convolve(Problem p) {
    // TODO: copy this block's tile and its halo into a __shared__ array, with 0 for each pixel
    // outside the image. There are more pixels to copy than threads.
    // TODO: wait until all threads have copied their pixels.
    // TODO: compute this thread's pixel from that array and `filter`, and store it if it exists.
}

void solve(const Problem& p) {
    const size_t width = 2 * p.radius + 1;
    cudaMemcpyToSymbol(filter, p.filter, width * width * sizeof(float), 0,
                       cudaMemcpyDeviceToDevice);
    const dim3 blocks((p.columns + side - 1) / side, (p.rows + side - 1) / side);
    convolve<<<blocks, dim3(side, side)>>>(p);
}
