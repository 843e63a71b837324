// An optimiser would see that the slot only ever holds 7, and the race would not show.
__global__ void pass(int* data) {
    __shared__ int slot;
    if (threadIdx.x == 0) {
        slot = 7;
    }
    if (threadIdx.x == 32) {
        *data = slot; // error: race
    }
}

int main() {
    int* data;
    cudaMalloc(&data, sizeof(int));
    pass<<<1, 64>>>(data);
    cudaFree(data);
}
