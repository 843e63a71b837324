// A scan within one warp, as it was written before 2017.
__global__ void scan(volatile int* data) {
    for (int gap = 1; gap < 32; gap *= 2) {
        if (threadIdx.x >= gap) {
            data[threadIdx.x] += data[threadIdx.x - gap] + 1; // warning: lockstep
        }
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    scan<<<1, 32>>>(data);
    cudaFree(data);
}
