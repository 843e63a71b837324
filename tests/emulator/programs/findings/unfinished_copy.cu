#include <cuda_pipeline.h>

// The wait lets the latest group go on, and that is the only one.
__global__ void stage(int* data) {
    __shared__ int tile[32];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[threadIdx.x], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    data[32 + threadIdx.x] = tile[threadIdx.x]; // error: unfinished_copy
}

int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    stage<<<1, 32>>>(data);
    cudaFree(data);
}
