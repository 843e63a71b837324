// A number is taken for an address.
__global__ void follow(int* data) {
    *reinterpret_cast<int*>(0x123456789000 + data[0]) = 1; // error: wild_pointer
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    follow<<<1, 1>>>(data);
    cudaFree(data);
}
