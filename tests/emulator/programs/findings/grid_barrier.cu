// The launch is not cooperative.
#include <cooperative_groups.h>

__global__ void twice(int* data) {
    cooperative_groups::this_grid().sync(); // error: grid_barrier
}

int main() {
    int* data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 0, 128 * sizeof(int));
    twice<<<4, 32>>>(data);
    cudaFree(data);
}
