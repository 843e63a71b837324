// The input is not what the kernel needs.
#include <cassert>

__global__ void positive(int* data) {
    assert(data[threadIdx.x] > 0); // error: failed_assertion
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    positive<<<1, 8>>>(data);
    cudaFree(data);
}
