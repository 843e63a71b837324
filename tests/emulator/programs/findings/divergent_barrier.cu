// An optimiser would join the two barriers.
__global__ void either(int* data) {
    if (threadIdx.x < 32) {
        __syncthreads(); // error: divergent_barrier
    } else {
        __syncthreads();
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    either<<<1, 64>>>(data);
    cudaFree(data);
}
