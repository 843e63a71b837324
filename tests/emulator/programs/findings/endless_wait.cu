#include <cuda/barrier>

// Only half of the threads that the barrier counts on come to it.
__global__ void meet(int* data) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0) {
        init(&barrier, 64);
    }
    __syncthreads();
    if (threadIdx.x < 32) {
        barrier.arrive_and_wait(); // error: endless_wait
    }
    data[threadIdx.x] = 1;
}

int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    meet<<<1, 64>>>(data);
    cudaFree(data);
}
