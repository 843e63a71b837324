// Mistakes with the libraries, which the emulator must explain. Never run these on a GPU.
#include "common.h"

#include <cooperative_groups/memcpy_async.h>
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <curand_kernel.h>
#include <mma.h>

namespace {

const float one = 1;

cublasHandle_t blas() {
    static cublasHandle_t handle = nullptr;
    EXPECT(handle != nullptr || cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
    return handle;
}

cublasStatus_t multiply(const float* a, int lda, float* c) {
    return cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, a, lda, a, 4, &one, c, 4);
}

EXAMPLE(cublas_given_host_memory) {
    const float a[16] = {};
    multiply(a, 4, Device<float>(16).data());
}

EXAMPLE(cublas_given_too_little) {
    multiply(Device<float>(16).data(), 4, Device<float>(15).data());
}

EXAMPLE(cublas_given_a_short_stride) {
    EXPECT(multiply(Device<float>(16).data(), 3, Device<float>(16).data()) ==
           CUBLAS_STATUS_INVALID_VALUE);
}

EXAMPLE(cublas_given_new_memory) {
    float *x = nullptr, sum = 0;
    cudaMalloc(&x, 16);
    cublasSasum(blas(), 4, x, 1, &sum); // never written
    cudaFree(x);
}

EXAMPLE(cublas_result_on_the_device) {
    const Device<float> x(4);
    EXPECT(cublasSnrm2(blas(), 4, x.data(), 1, x.data()) == CUBLAS_STATUS_INVALID_VALUE);
}

EXAMPLE(curand_given_too_little) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, Device<float>(8).data(), 9);
    curandDestroyGenerator(generator);
}

__global__ void draw_with_gaps(const unsigned* directions) {
    curandState state;
    curand_init(1, 0, 0, &state);
    curand_poisson(&state, 100);
    curandStateSobol32 sobol;
    curand_init(directions, 0, &sobol);
}

EXAMPLE(curand_gaps) {
    curandDirectionVectors32_t* table = nullptr;
    curandGetDirectionVectors32(&table, CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
    draw_with_gaps<<<1, 1>>>(Device<unsigned>(std::vector(table[3667], table[3668])).data());

    curandGenerator_t scrambled, dynamic, generator;
    curandCreateGenerator(&scrambled, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32);
    curandGenerate(scrambled, Device<unsigned>(4).data(), 4);
    curandCreateGenerator(&dynamic, CURAND_RNG_PSEUDO_XORWOW);
    curandSetGeneratorOrdering(dynamic, CURAND_ORDERING_PSEUDO_DYNAMIC);
    curandGenerate(dynamic, Device<unsigned>(4).data(), 4);
    curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW);
    std::vector<unsigned> counts(20000);
    for (const double lambda : {0.5, 30.0, 900.0, 10000.0}) {
        EXPECT(curandGeneratePoisson(generator, counts.data(), counts.size(), lambda) ==
               CURAND_STATUS_SUCCESS);
        double sum = 0, squares = 0;
        for (const unsigned count : counts) {
            sum += count;
            squares += (count - lambda) * (count - lambda);
        }
        EXPECT(is_near(sum / 20000, lambda, 0.03 / sqrt(lambda)) &&
               is_near(squares / 20000, lambda, 0.06));
    }
    for (curandGenerator_t each : {scrambled, dynamic, generator}) {
        curandDestroyGenerator(each);
    }
}

__global__ void share_a_state(curandState* state) {
    curand_init(1, threadIdx.x, 0, state + threadIdx.x);
    __syncthreads();
    curand_uniform(state); // one state for all
}

EXAMPLE(curand_state_shared) {
    share_a_state<<<1, 64>>>(Device<curandState>(64).data());
}

EXAMPLE(cub_given_too_little) {
    const Device<int> in(8), out(7);
    const Device<char> scratch(4096);
    size_t bytes = 4096;
    cub::DeviceScan::InclusiveSum(scratch.data(), bytes, in.data(), out.data(), 8);
}

EXAMPLE(cub_given_host_memory) {
    const int in[8] = {};
    const Device<int> sum(1);
    const Device<char> scratch(4096);
    size_t bytes = 4096;
    cub::DeviceReduce::Sum(scratch.data(), bytes, in, sum.data(), 8);
}

__global__ void sum_twice(int* out) {
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage storage;
    const int first = Reduce(storage).Sum(1);
    const int second = Reduce(storage).Sum(2 + threadIdx.x); // with no barrier before it
    if (threadIdx.x == 0) {
        *out = first + second;
    }
}

EXAMPLE(cub_storage_used_again) {
    sum_twice<<<1, 64>>>(Device<int>(64).data());
}

__global__ void forget_to_wait(int* data) {
    __shared__ int tile[64];
    cooperative_groups::memcpy_async(cooperative_groups::this_thread_block(), tile, data + 64,
                                     sizeof tile);
    data[threadIdx.x] = tile[threadIdx.x / 2]; // before the wait
}

EXAMPLE(copy_not_waited_for) {
    const Device<int> data(tabulate<int>(128, [](int at) { return at; }));
    forget_to_wait<<<1, 64>>>(data.data());
}

__global__ void multiply_fragments(const half* in) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(b, 1);
    fill_fragment(sum, 0);
    load_matrix_sync(a, in, 16); // a whole tile
    mma_sync(sum, a, b, sum);
}

EXAMPLE(fragment_out_of_bounds) {
    multiply_fragments<<<1, 32>>>(Device<half>(255).data());
}

EXAMPLE(fragment_in_half_a_warp) {
    multiply_fragments<<<1, 16>>>(Device<half>(256).data());
}

} // namespace
