// The bounds check ends threads that the barrier counts on.
__global__ void part(int* data, int n) {
    if (threadIdx.x < n) {
        __syncthreads(); // warning: skipped_barrier
        data[threadIdx.x] = 1;
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    part<<<1, 128>>>(data, 50);
    cudaFree(data);
}
