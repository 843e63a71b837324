// The last warp is not full.
__global__ void swap(int* data) {
    data[threadIdx.x] = __shfl_xor_sync(0xffffffff, threadIdx.x, 8); // warning: absent_lane
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    swap<<<1, 40>>>(data);
    cudaFree(data);
}
