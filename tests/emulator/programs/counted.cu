// Kernels of one or two warps, whose counts can be worked out on paper.
#include <cuda_runtime.h>

struct Point {
    float x, y, z;
};

__constant__ float weights[4];
__device__ float table[64];

__global__ void strided(const float* in, float* out) {
    const float value = in[2 * threadIdx.x];
    out[128 * threadIdx.x] = value; // [wide]
}

__global__ void shifted(const float* in, float* out) {
    out[threadIdx.x] = in[threadIdx.x + 1]; // [shifted]
}

__global__ void structs(const Point* in, Point* out) {
    out[threadIdx.x] = in[threadIdx.x];
}

__device__ float4 doubled(float4 v) {
    return make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
}

__global__ void vectors(const float4* in, float4* out) {
    out[threadIdx.x] = doubled(in[threadIdx.x]);
}

__global__ void spaces(float* out) {
    float local[8];
    for (int i = 0; i < 8; ++i) {
        local[i] = static_cast<float>(i);
    }
    out[threadIdx.x] = local[threadIdx.x % 8] + weights[1] + table[threadIdx.x];
}

__global__ void column(float* out) {
    __shared__ float tile[32][32];
    tile[threadIdx.x][0] = 1; // [column]
    __syncthreads();
    out[threadIdx.x] = tile[5][0];
}

__global__ void atomics(int* out) {
    __shared__ int bins[64];
    bins[threadIdx.x] = bins[32 + threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[2 * threadIdx.x], 1);
    atomicAdd(&out[threadIdx.x / 8], __shfl_xor_sync(~0U, 1, 1)); // [collide]
}

// A quarter of the lanes stores in each round.
__global__ void in_turns(float* out, unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round) {
        if ((threadIdx.x + round) % 4 != 0) {
            continue;
        }
        out[32 * round + threadIdx.x] = 1;
    }
}

// The lanes leave the inner loop one by one, and meet again after it.
__global__ void ragged(const float* in, float* out, unsigned rounds) {
    for (unsigned round = 0; round < rounds; ++round) {
        float sum = 0;
        for (unsigned k = 0; k < threadIdx.x; ++k) { // [idle]
            sum += in[32 * k + threadIdx.x];
        }
        out[32 * round + threadIdx.x] = sum;
    }
}

__device__ __attribute__((noinline)) float fetch(const float* from) {
    return from[threadIdx.x];
}

__device__ __attribute__((noinline)) float descend(const float* from, unsigned depth) {
    return depth == 0 ? 0 : fetch(from + 32 * depth) * descend(from, depth - 1);
}

__global__ void calls(const float* in, float* out, unsigned depth) {
    const float some = threadIdx.x < 8 ? fetch(in) : 0;
    const float all = fetch(in + 32);
    out[threadIdx.x] = some + all + descend(in, depth);
}

// Far more steps than a lane records at once.
__global__ void long_loop(const float* in, float* out, unsigned rounds) {
    float sum = 0;
    for (unsigned round = 0; round < rounds + threadIdx.x / 16; ++round) {
        sum += in[round % 64 * 32 + threadIdx.x];
    }
    out[threadIdx.x] = sum;
}

__global__ void crowded(float* out) {
    extern __shared__ float room[];
    room[threadIdx.x] = 1;
    if (threadIdx.x < 40) {
        out[threadIdx.x] = 1;
    }
}

int main() {
    constexpr size_t bytes = 1 << 14;
    float *in, *out, *pinned;
    static float pageable[bytes / 4];
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMemcpy(in, pageable, bytes, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, bytes);

    atomics<<<1, 32>>>(reinterpret_cast<int*>(out));
    strided<<<1, 32>>>(in, out);
    shifted<<<1, 32>>>(in, out);
    structs<<<1, 32>>>(reinterpret_cast<Point*>(in), reinterpret_cast<Point*>(out));
    vectors<<<1, 32>>>(reinterpret_cast<float4*>(in), reinterpret_cast<float4*>(out));
    spaces<<<1, 32>>>(out);
    column<<<1, 32>>>(out);
    in_turns<<<1, 32>>>(out, 8);
    ragged<<<1, 32>>>(in, out, 3);
    calls<<<1, 32>>>(in, out, 4);
    long_loop<<<1, 32>>>(in, out, 5000);

    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    crowded<<<1, 128, 32 << 10, first>>>(out);                                // [beside]
    cudaMemcpyAsync(pinned, in, bytes / 2, cudaMemcpyDeviceToHost, second);   // [copy]
    cudaMemcpyAsync(pageable, in, bytes / 4, cudaMemcpyDeviceToHost, second); // never overlaps
    cudaDeviceSynchronize();
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaFree(in);
    cudaFree(out);
    cudaFreeHost(pinned);
}
