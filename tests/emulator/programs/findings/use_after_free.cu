// The buffer is freed before its last launch.
__global__ void clear(int* data) {
    *data = 0; // error: use_after_free
}

int main() {
    int* data;
    cudaMalloc(&data, sizeof(int));
    cudaFree(data);
    clear<<<1, 1>>>(data);
}
