// The recursion has no end.
__device__ int sum_from(int* data, int i) {
    return i == data[0] - 1 ? 0 : i ^ sum_from(data, i + 1) * 3; // error: stack_overflow
}

__global__ void start(int* data) {
    data[1] = sum_from(data, 0);
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    start<<<1, 1>>>(data);
    cudaFree(data);
}
