// One thread gives up.
__global__ void stop(int* data) {
    if (threadIdx.x == 5) {
        __trap(); // error: trap
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    stop<<<1, 8>>>(data);
    cudaFree(data);
}
