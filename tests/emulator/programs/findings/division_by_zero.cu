// The count is still zero.
__global__ void wrap(int* data) {
    data[1] = threadIdx.x % data[0]; // error: division_by_zero
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    wrap<<<1, 1>>>(data);
    cudaFree(data);
}
