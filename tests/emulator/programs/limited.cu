// Each kernel is named after what limits it.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void launch(float* data) {
    data[INDEX] = 1;
}
__global__ void dram(float4* data) {
    data[INDEX].x = data[INDEX + (1 << 21)].y;
}
__global__ void l2(float* data) {
    data[threadIdx.x * 4096 + blockIdx.x] = 1;
}
__global__ void l1(float* data) {
    float sum = 0;
    for (int i = 0; i < 32; ++i) {
        sum += data[threadIdx.x % 32 * 32 + i];
    }
    data[1024 + INDEX] = sum;
}
__global__ void shared(float* data) {
    __shared__ float tile[256][32];
    for (int i = 0; i < 32; ++i) {
        tile[threadIdx.x][i ^ blockIdx.x % 32] = 1; // conflicts
    }
    __syncthreads();
    data[INDEX] = tile[0][threadIdx.x % 32];
}
__global__ void atomics(float* data) {
    atomicAdd(data, 1);
}
__global__ void arithmetic(float* data) {
    double x = data[INDEX];
    for (int i = 0; i < 200; ++i) {
        x = x * x + 0.125;
    }
    data[INDEX] = x;
}
__global__ void tensor(float* data) {
    float d[4] = {};
    for (int i = 0; i < 200; ++i) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, "
                     "{%4}, {%0, %1, %2, %3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(0));
    }
    data[INDEX] = d[0];
}
__global__ void latency(float* data) {
    for (int i = INDEX; i < 1 << 18; i += gridDim.x * blockDim.x) {
        data[i] += 1;
    }
}
__global__ void imbalance(float* data) {
    for (int i = threadIdx.x; i < (blockIdx.x == 7 ? 1 << 17 : 1); i += blockDim.x) {
        data[i + blockIdx.x * 4] += 1;
    }
}

int main() {
    float* data;
    cudaMalloc(&data, 64 << 20);
    cudaMemset(data, 0, 64 << 20);
    launch<<<1, 32>>>(data);
    dram<<<8192, 256>>>(reinterpret_cast<float4*>(data));
    l2<<<4096, 256>>>(data);
    l1<<<512, 256>>>(data);
    shared<<<512, 256>>>(data);
    atomics<<<64, 256>>>(data);
    arithmetic<<<1024, 256>>>(data);
    tensor<<<528, 256>>>(data);
    latency<<<4, 256>>>(data);
    imbalance<<<1024, 256>>>(data);
    cudaFree(data);
}
