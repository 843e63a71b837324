// The mask is asked for inside the branch.
__global__ void leader(int* data) {
    if (threadIdx.x % 2 == 0) {
        data[threadIdx.x] = __shfl_sync(__activemask(), threadIdx.x, 0); // warning: active_mask
    }
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    leader<<<1, 32>>>(data);
    cudaFree(data);
}
