#include <mma.h>

using namespace nvcuda::wmma;

__global__ void clear(float* data) {
    fragment<accumulator, 16, 16, 16, float> tile;
    fill_fragment(tile, 0.0F);
    store_matrix_sync(data, tile, 16, mem_row_major); // error: partial_warp
}

int main() {
    float* data;
    cudaMalloc(&data, 256 * sizeof(float));
    cudaMemset(data, 0, 256 * sizeof(float));
    clear<<<1, 16>>>(data);
    cudaFree(data);
}
