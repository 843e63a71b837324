// With an argument, the kernel goes one item too far, which a GPU would not notice.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <vector>

void scale(const float* x, float* y, unsigned n);

int main(int count, char**) {
    const std::vector<float> ones(100, 1);
    float* x = nullptr;
    float* y = nullptr;
    cudaMalloc(&x, 400);
    cudaMalloc(&y, 400);
    cudaMemcpy(x, ones.data(), 400, cudaMemcpyHostToDevice);
    scale(x, y, count > 1 ? 101 : 100);
    cublasHandle_t handle = nullptr;
    cublasCreate(&handle);
    float sum = 0;
    cublasSasum(handle, 100, y, 1, &sum);
    cublasDestroy(handle);
    cudaFree(x);
    cudaFree(y);
    return sum == 200 ? 0 : 1;
}
