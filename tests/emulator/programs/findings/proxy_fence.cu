#include <cuda/ptx>

using namespace cuda::ptx;

__global__ void send(int* data) {
    __shared__ alignas(16) int tile[32];
    tile[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        cp_async_bulk(space_global, space_shared, data, tile, 128); // warning: proxy_fence
        cp_async_bulk_commit_group();
        cp_async_bulk_wait_group(n32_t<0>());
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    send<<<1, 32>>>(data);
    cudaFree(data);
}
