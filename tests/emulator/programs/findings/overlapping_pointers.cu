__global__ void twice(const int* __restrict__ in, int* __restrict__ out) {
    out[threadIdx.x] = 1;
    out[32 + threadIdx.x] = in[threadIdx.x]; // error: overlapping_pointers
}

int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    twice<<<1, 32>>>(data, data);
    cudaFree(data);
}
