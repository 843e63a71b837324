// An optimiser would drop the array, and the access with it.
__global__ void window(int* data) {
    int near[4];
    for (int i = 0; i <= 4; ++i) {
        near[i] = data[i]; // error: out_of_bounds
    }
    data[8] = near[0];
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    window<<<1, 1>>>(data);
    cudaFree(data);
}
