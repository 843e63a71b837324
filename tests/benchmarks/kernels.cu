// Kernels that load the emulator in different ways. Each prints the time of its fastest launch.
#include "timing.h"

__global__ void add(const float* x, const float* y, float* sum) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] = x[i] + y[i];
}

__global__ void tiled_product(const float* x, const float* y, float* product) {
    __shared__ float x_tile[16][16], y_tile[16][16];
    const unsigned row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float item = 0;
    for (int start = 0; start < small_side; start += 16) {
        x_tile[threadIdx.y][threadIdx.x] = x[row * small_side + start + threadIdx.x];
        y_tile[threadIdx.y][threadIdx.x] = y[(start + threadIdx.y) * small_side + column];
        __syncthreads();
        for (int k = 0; k < 16; ++k) {
            item += x_tile[threadIdx.y][k] * y_tile[k][threadIdx.x];
        }
        __syncthreads();
    }
    product[row * small_side + column] = item;
}

__global__ void tree_sum(const float* x, float* sums) {
    __shared__ float tree[256];
    tree[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    for (unsigned half = 128; half != 0; half /= 2) {
        if (threadIdx.x < half) {
            tree[threadIdx.x] += tree[threadIdx.x + half];
        }
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = tree[0];
    }
}

__global__ void naive_product(const float* x, const float* y, float* product) {
    const unsigned row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float item = 0;
    for (int k = 0; k < large_side; ++k) {
        item += x[row * large_side + k] * y[k * large_side + column];
    }
    product[row * large_side + column] = item;
}

int main() {
    float* x = nullptr;
    cudaMalloc(&x, sizeof(float) * 3 * length);
    cudaMemset(x, 0, sizeof(float) * 3 * length);
    float *y = x + length, *out = y + length;
    const dim3 tile(16, 16), small(small_side / 16, small_side / 16);
    const dim3 large(large_side / 16, large_side / 16);
    print_time("add", 5, [&] { add<<<length / 256, 256>>>(x, y, out); });
    print_time("tiled_product", 5, [&] { tiled_product<<<small, tile>>>(x, y, out); });
    print_time("tree_sum", 5, [&] { tree_sum<<<length / 256, 256>>>(x, out); });
    print_time("naive_product", 1, [&] { naive_product<<<large, tile>>>(x, y, out); });
    cudaFree(x);
}
