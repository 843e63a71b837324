__device__ float twice(float x);

__global__ void scale_kernel(const float* x, float* y, unsigned n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = twice(x[i]);
    }
}

void scale(const float* x, float* y, unsigned n) {
    scale_kernel<<<(n + 63) / 64, 64>>>(x, y, n);
}
