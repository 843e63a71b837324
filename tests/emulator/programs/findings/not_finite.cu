// The first infinity goes away again, and the second is only a start for a maximum.
__global__ void scale(float* data) {
    const float x = data[threadIdx.x];
    const float sigmoid = 1 / (1 + expf(x + 100));
    const float most = fmaxf(-INFINITY, x);
    const float share = x / most; // warning: not_finite
    data[threadIdx.x] = share + sigmoid;
}

int main() {
    float* data;
    cudaMalloc(&data, 32 * sizeof(float));
    cudaMemset(data, 0, 32 * sizeof(float));
    scale<<<1, 32>>>(data);
    cudaFree(data);
}
