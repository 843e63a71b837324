// Where CUDA is more than C++, or defines what C++ does not.
#include "example.h"

#include <climits>
#include <cmath>
#include <cstdint>
#include <ctime>

namespace {

template <class T>
struct Nested {
    T value;
};

__global__ void shift(const int* counts, long long* out) {
    const int count = counts[threadIdx.x];
    out += 5 * threadIdx.x;
    Nested<Nested<unsigned>> bits{{0xf0000001}};
    out[0] = bits.value.value << count;
    out[1] = bits.value.value >> count;
    out[2] = -8 >> count;
    out[3] = 1ULL << count;
    bits.value.value >>= count;
    out[4] = bits.value.value;
}

__global__ void convert(const float* in, long long* out) {
    const float x = in[threadIdx.x];
    out += 6 * threadIdx.x;
    const int declared = x;
    out[0] = declared;
    out[1] = (unsigned)x;
    out[2] = static_cast<unsigned char>(x);
    out[3] = short(x);
    out[4] = (long long)x;
    out[5] = (int)(double)x;
}

} // namespace

EXAMPLE(shifts_past_the_width) {
    const int counts[] = {31, 32, 64, -1};
    const long long expected[4][5] = {{0x80000000, 1, -1, 1LL << 31, 1},
                                      {0, 0, -1, 1LL << 32, 0},
                                      {0, 0, -1, 0, 0},
                                      {0, 0, -1, 0, 0}};
    const Array<int> in(4);
    const Array<long long> out(20);
    cudaMemcpy(in.data(), counts, sizeof counts, cudaMemcpyHostToDevice);
    shift<<<1, 4>>>(in.data(), out.data());
    for (int i = 0; i < 20; ++i) {
        EXPECT(out[i] == expected[i / 5][i % 5]);
    }
}

EXAMPLE(floats_that_do_not_fit) {
    const float values[] = {1e20f, -1e20f, NAN, -5.5f, 70000.5f};
    const long long expected[5][6] = {{INT_MAX, UINT_MAX, 255, -1, LLONG_MAX, INT_MAX},
                                      {INT_MIN, 0, 0, 0, LLONG_MIN, INT_MIN},
                                      {0, 0, 0, 0, LLONG_MIN, 0},
                                      {-5, 0, 0, -5, -5, -5},
                                      {70000, 70000, 112, 4464, 70000, 70000}};
    const Array<float> in(5);
    const Array<long long> out(30);
    cudaMemcpy(in.data(), values, sizeof values, cudaMemcpyHostToDevice);
    convert<<<1, 5>>>(in.data(), out.data());
    for (int i = 0; i < 30; ++i) {
        // Whether a NaN goes through the double is up to the compiler.
        EXPECT(i == 17 || out[i] == expected[i / 6][i % 6]);
    }
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define GENERATION 7
#else
#define GENERATION 0
#endif

#if __CUDA_ARCH__ < 600 && defined(__CUDA_ARCH__)
__device__ double atomicAdd(double*, double);
#endif

#ifdef __CUDA_ARCH__
__device__ unsigned lane_by_ptx() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}
#endif

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    const int which = 1;
#else
    const int which = 2;
#endif
    return which;
}

__global__ void by_architecture(int* out) {
#ifdef __CUDA_ARCH__
    const unsigned lane = lane_by_ptx();
#else
    const unsigned lane = threadIdx.x % 32;
#endif
    out[threadIdx.x] = lane;
#if __CUDA_ARCH__ >= 700
    out[threadIdx.x] += 100 * GENERATION + 1000 * side();
#endif
}

EXAMPLE(each_side_has_its_architecture) {
    const Array<int> out(40);
    by_architecture<<<1, 40>>>(out.data());
    EXPECT(out[35] == 1703 && side() == 2 && GENERATION == 0);
}

struct Counted {
    static inline int copies = 0, ends = 0;
    int* data;
    int step = 1;
    explicit Counted(int* to) : data(to) {}
    Counted(const Counted& other) : data(other.data) { ++copies; }
    ~Counted() { ++ends; }
};

template <class View>
__global__ void own_copy(View view) {
    view.step += threadIdx.x;
    view.data[threadIdx.x] = view.step;
}

EXAMPLE(arguments_are_copied_bit_for_bit) {
    const Array<int> out(100);
    const Counted view(out.data());
    own_copy<<<1, 100>>>(view);
    EXPECT(out[99] == 100 && Counted::copies < 5 && Counted::ends < 5);
}

__device__ int negated(int x) {
    return -x;
}
__device__ int (*chosen)(int) = negated;

template <int scale, class... More>
__global__ void odd_parameters(int (*rows)[2], int, int (*change)(int), const Nested<int>,
                               const unsigned long long size, More... more) {
    __shared__ int flat[2][2];
    flat[0][threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        rows[1][1] = change(scale * flat[1][1] + static_cast<int>(size) + (more + ... + 0)) +
                     (__func__[0] == 'o' ? 0 : 1);
    }
}

EXAMPLE(parameters_of_every_form) {
    const Array<int> out(4);
    int (*change)(int) = nullptr;
    cudaMemcpyFromSymbol(&change, chosen, sizeof change);
    odd_parameters<int{10}>
        <<<1, 4>>>(reinterpret_cast<int(*)[2]>(out.data()), 0, change, {}, 100, 1, 2);
    EXPECT(out[3] == -133);
}

__global__ void make_lists(int** lists) {
    int* list =
        threadIdx.x % 2 ? new int[threadIdx.x + 1] : static_cast<int*>(malloc(4 * threadIdx.x + 4));
    list[threadIdx.x] = threadIdx.x;
    lists[threadIdx.x] = list;
    for (int round = 0; round < 3; ++round) {
        int* brief = new int(round);
        lists[threadIdx.x][0] = threadIdx.x == 0 ? 0 : *brief;
        delete brief;
    }
}

__global__ void spend_lists(int** lists, int* total) {
    atomicAdd(total, lists[threadIdx.x][threadIdx.x]);
    threadIdx.x % 2 ? delete[] lists[threadIdx.x] : free(lists[threadIdx.x]);
    if (threadIdx.x == 0) {
        total[1] = malloc(std::size_t{1} << 40) == nullptr;
    }
}

EXAMPLE(the_heap_of_kernels) {
    const Array<int*> lists(40);
    const Array<int> total(2);
    make_lists<<<1, 40>>>(lists.data());
    spend_lists<<<1, 40>>>(lists.data(), total.data());
    EXPECT(total[0] == 780 && total[1] == 1);
}

__global__ void double_it(int* value) {
    *value *= 2;
}

__global__ void descend(int* value, int depth) {
    *value += depth;
    if (depth == 3) {
        double_it<<<1, 1, 0, cudaStreamTailLaunch>>>(value);
    }
    if (depth > 0) {
        descend<<<1, 1>>>(value, depth - 1);
    }
}

EXAMPLE(launches_from_kernels) {
    const Array<int> value(1);
    descend<<<1, 1>>>(value.data(), 3);
    EXPECT(value[0] == 12);
}

__global__ void fail_to_launch(int* errors) {
    if (threadIdx.x == 0) {
        double_it<<<1, 2000>>>(errors);
    }
    __syncthreads();
    errors[threadIdx.x] = cudaPeekAtLastError();
}

EXAMPLE(each_thread_has_its_own_last_error) {
    const Array<int> errors(2);
    EXPECT(cudaSetDevice(99) == cudaErrorInvalidDevice);
    fail_to_launch<<<1, 2>>>(errors.data());
    EXPECT(errors[0] == cudaErrorInvalidConfiguration && errors[1] == cudaSuccess);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
}

__global__ void wait_a_little(long long* waited) {
    const clock_t start = clock();
    const long long long_start = clock64();
    while (clock64() - long_start < 100000) {
    }
    *waited = static_cast<unsigned>(clock() - start);
}

EXAMPLE(the_clock_of_kernels) {
    const Array<long long> waited(1);
    wait_a_little<<<1, 1>>>(waited.data());
    EXPECT(waited[0] >= 100000);
}

__constant__ int factor;

EXAMPLE(misuse_gets_the_codes_of_a_gpu) {
    const Array<int> device(4);
    int pageable[4] = {}, *pinned = nullptr, *freed = nullptr;
    cudaMallocHost(&pinned, sizeof pageable);
    cudaMalloc(&freed, sizeof pageable);
    cudaFree(freed);
    EXPECT(cudaMemcpy(device.data(), pageable, 16, cudaMemcpyDeviceToHost) ==
           cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(pageable, device.data(), 16, cudaMemcpyHostToDevice) ==
           cudaErrorInvalidValue);
    EXPECT(cudaMemcpy(pinned, device.data(), 16, cudaMemcpyHostToDevice) == cudaSuccess);
    EXPECT(cudaMemset(pageable, 0, 16) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpyToSymbol(&factor, pageable, 4) == cudaErrorInvalidSymbol);
    EXPECT(cudaMemcpy(&factor, pageable, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    EXPECT(cudaFree(pinned) == cudaErrorInvalidValue &&
           cudaFreeHost(device.data()) == cudaErrorInvalidValue);
    EXPECT(cudaFree(freed) == cudaErrorInvalidValue);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    cudaFreeHost(pinned);
}

namespace {

using Index = unsigned;
typedef float Real;

__global__ void cast_through_aliases(Index* out, Real large, Real negative) {
    out[0] = (Index)large;
    out[1] = static_cast<Index>(negative);
    out[2] = Index(Real(out[1] + 7) / 2);
}

} // namespace

EXAMPLE(casts_through_aliases) {
    const Array<Index> out(3);
    cast_through_aliases<<<1, 1>>>(out.data(), 1e20F, -5);
    EXPECT(out[0] == 0xffffffff && out[1] == 0 && out[2] == 3);
}

__global__ void claim_places(int* count, int* places, int wanted) {
    int first; // only lane 0 sets it
    if (threadIdx.x == 0 && wanted > 0) {
        first = atomicAdd(count, wanted);
    }
    places[threadIdx.x] = __shfl_sync(all_lanes, first, 0) + threadIdx.x;
}

EXAMPLE(shuffle_of_what_one_lane_has_set) {
    const Array<int> count(1), places(32);
    claim_places<<<1, 32>>>(count.data(), places.data(), 32);
    EXPECT(count[0] == 32 && places[31] == 31);
}

__global__ void rare_values(double* out, int shift) {
    const __int128 wide = static_cast<__int128>(3) << shift;
    out[0] = static_cast<double>(wide / 3);
    out[1] = nan("");
}

EXAMPLE(wide_integers_and_nan) {
    const Array<double> out(2);
    rare_values<<<1, 1>>>(out.data(), 100);
    EXPECT(out[0] == 0x1p100 && out[1] != out[1]);
}
