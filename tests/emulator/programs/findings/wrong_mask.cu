// The upper half of the warp is not in the mask.
__global__ void vote(int* data) {
    data[threadIdx.x] = __any_sync(0xffff, threadIdx.x == 3); // error: wrong_mask
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    vote<<<1, 32>>>(data);
    cudaFree(data);
}
