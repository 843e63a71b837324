// An optimiser would choose a first value for the sum.
__global__ void add_up(int* data) {
    int sum;
    for (int i = 0; i < 8; ++i) {
        sum += data[i]; // error: unwritten
    }
    data[8] = sum;
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    add_up<<<1, 1>>>(data);
    cudaFree(data);
}
