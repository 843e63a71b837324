// The pair starts at an odd element.
__global__ void pair(int* data) {
    *reinterpret_cast<int2*>(data + 3) = make_int2(1, 2); // error: misaligned
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    pair<<<1, 1>>>(data);
    cudaFree(data);
}
