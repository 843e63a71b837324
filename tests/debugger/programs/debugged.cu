// For the debugger's tests, which find their lines by the comments.
#include <cuda_fp16.h>

#include <cstdio>

#define WIDTH 8
#define HEIGHT (WIDTH / 2 + 4)

constexpr int bias = 100;
enum class Side { left, right };

struct Base {
    short tag;
};
struct Cell : Base {
    float weights[3];
    Side side;
    int small : 3;
    int large : 9;
    const int* source;

    __device__ float total() const {
        return weights[0] + weights[1] + weights[2]; // in method
    }
};
struct Sizes {
    int count;
    int* out;
};

__device__ int visits;
__constant__ float factors[2] = {0.5F, 2};

__device__ void add_to(int& sum, int more) {
    sum += more; // in inner
}

template <int times, class T>
__device__ T repeat(T value) {
    int sum = 0;
    for (int round = 0; round < times; ++round) {
        add_to(sum, value); // in outer
    }
    return sum;
}

__device__ __noinline__ int factorial(int n) {
    if (n < 2) {
        return 1; // at the bottom
    }
    return n * factorial(n - 1);
}

__global__ void values(const int* in, Sizes sizes) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); // first
    if (i >= sizes.count) {
        return; // leaves
    }
    int later;
    const half third = __float2half(0.375F);
    Cell cell{{7}, {1, factors[1], static_cast<float>(i)}, Side::right, -2, 200, in + i};
    const auto shifted = [&](int by) {
        return i + by; // in lambda
    };
    later = repeat<3>(in[i]);                                      // calls
    later += factorial(3) + shifted(bias);                         // after calls
    later += static_cast<int>(cell.total() * __half2float(third)); // uses all
    sizes.out[i] = later;                                          // stores
    atomicAdd(&visits, 1);
}

__global__ void sums(const int* in, int* totals) {
    __shared__ int tile[HEIGHT][WIDTH];
    extern __shared__ float extra[];
    const unsigned t = threadIdx.y * WIDTH + threadIdx.x;
    int* const flat = &tile[0][0];
    extra[t] = 0.5F;
    flat[t] = in[blockIdx.x * 64 + t]; // fills
    for (unsigned step = 32; step > 0; step /= 2) {
        __syncthreads(); // waits
        if (t < step) {
            flat[t] += flat[t + step]; // adds
        }
    }
    if (t == 0) {
        totals[blockIdx.x] = flat[0]; // totals
    }
}

__global__ void faulty(int* data, char fault) {
    __shared__ int slots[64];
    const int t = static_cast<int>(threadIdx.x);
    slots[t] = t;
    const int other = fault == 'r' ? t ^ 1 : t;
    const int index = fault == 'b' && t == 37 ? 4000 : t;
    data[index] = slots[other]; // faults
    while (fault == 'l' && atomicAdd(data, 0) >= 0) {
    }
}

int main(int count, char** words) {
    int numbers[128];
    for (int i = 0; i < 128; ++i) {
        numbers[i] = i;
    }
    int *d_in, *d_out, *d_totals;
    cudaMalloc(&d_in, sizeof numbers);
    cudaMalloc(&d_out, sizeof numbers);
    cudaMalloc(&d_totals, 2 * sizeof(int));
    cudaMemcpy(d_in, numbers, sizeof numbers, cudaMemcpyHostToDevice); // copies
    std::puts("started");
    values<<<2, 64>>>(d_in, {100, d_out});
    sums<<<2, dim3(WIDTH, HEIGHT), 64 * sizeof(float)>>>(d_in, d_totals);
    if (count > 1) {
        faulty<<<1, 64>>>(d_in, words[1][0]);
    }
    cudaMemcpy(numbers, d_totals, 2 * sizeof(int), cudaMemcpyDeviceToHost);
    std::printf("totals %d %d\n", numbers[0], numbers[1]);
    for (int* buffer : {d_in, d_out, d_totals}) {
        cudaFree(buffer);
    }
}
