// Measures a GPU for gpulab's estimates, and prints its file. Each figure comes from a kernel that
// does only one thing. docs/profiler.md says what the figures mean.
#include <cooperative_groups.h>
#include <mma.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr size_t mib = 1 << 20, room_bytes = 512 * mib;
constexpr int rounds = 2048, chains = 8;

cudaDeviceProp device;
unsigned* room;
double cycles_per_ns;

void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

void print(const char* key, double value) {
    std::printf(",\n  \"%s\": %.*g", key, value < 1e4 ? 4 : 12,
                value < 1e4 ? value : std::round(value));
}

__device__ size_t thread_number() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// It keeps a result alive, and stores nothing.
template <class T>
__device__ void keep(T value, unsigned* never) {
    if (value == T(-77)) {
        *never = 1;
    }
}

__global__ void nothing() {}

// Reads `count` pieces, going round the first `span` of them.
__global__ void read(const uint4* in, size_t count, size_t span, unsigned* never) {
    unsigned sum = 0;
    for (size_t i = thread_number(); i < count; i += 4 * size_t{gridDim.x} * blockDim.x) {
        for (size_t j = 0; j < 4; ++j) {
            const uint4 piece = __ldcg(in + ((i + j * gridDim.x * blockDim.x) & (span - 1)));
            sum += piece.x + piece.y + piece.z + piece.w;
        }
    }
    keep(sum, never);
}

// The median, with nothing in the L2 cache.
template <class Work>
double raw_ns(Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times(11);
    for (float& ms : times) {
        constexpr size_t pieces = room_bytes / 2 / sizeof(uint4);
        read<<<2048, 256>>>(reinterpret_cast<uint4*>(room) + pieces, pieces, pieces, room);
        cudaEventRecord(start);
        work();
        cudaEventRecord(stop);
        check(cudaEventSynchronize(stop));
        check(cudaGetLastError());
        cudaEventElapsedTime(&ms, start, stop);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2] * 1e6;
}

// The time of one more unit of work, so that fixed costs drop out.
template <class Work>
double ns_each(size_t units, Work work) {
    return (raw_ns([&] { work(2 * units); }) - raw_ns([&] { work(units); })) / units;
}

template <class Work>
double cycles_each(size_t units, Work work) {
    return ns_each(units, work) * cycles_per_ns;
}

__global__ void pass_cycles(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

__global__ void meet_in_grid(int count) {
    for (int i = 0; i < count; ++i) {
        cooperative_groups::this_grid().sync();
    }
}

// The least that a kernel does: it reads an argument, and its store must arrive.
__global__ void store_one(unsigned* word) {
    *word = 0;
}

void measure_launches() {
    cycles_per_ns = 1 / ns_each(1 << 20, [](size_t n) { pass_cycles<<<1, 1>>>(n); });
    print("clock_ghz", cycles_per_ns);
    print("launch_ns",
          raw_ns([] { store_one<<<device.multiProcessorCount, 32>>>(room); }) - raw_ns([] {}));
    print("next_launch_ns", ns_each(4, [](size_t n) {
              for (size_t i = 0; i < n; ++i) {
                  store_one<<<device.multiProcessorCount, 32>>>(room);
              }
          }));
    print("block_ns", ns_each(1 << 16, [](size_t n) { nothing<<<n, 32>>>(); }));
    const size_t all = device.sharedMemPerBlockOptin;
    check(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, all));
    print("block_change_cycles", cycles_each(64, [&](size_t n) {
              nothing<<<n * device.multiProcessorCount, 256, all>>>();
          }));
    print("grid_barrier_cycles", cycles_each(64, [](int n) {
              void* arguments[] = {&n};
              cudaLaunchCooperativeKernel(meet_in_grid, device.multiProcessorCount, 256, arguments);
          }));
}

// Each word holds the place of the next.
template <bool uses_l1>
__global__ void follow(const unsigned* next, int steps, unsigned* never) {
    unsigned at = 32 * threadIdx.x;
    for (int i = 0; i < steps; ++i) {
        at = uses_l1 ? next[at] : __ldcg(next + at);
    }
    keep(at, never);
}

template <bool uses_l1>
double latency_within(size_t bytes, size_t steps, int lanes = 1) {
    std::vector<unsigned> lines(bytes / 128), next(bytes / 4);
    std::iota(lines.begin(), lines.end(), 0);
    std::shuffle(lines.begin(), lines.end(), std::mt19937());
    for (size_t i = 0; i < lines.size(); ++i) {
        next[32 * lines[i]] = 32 * lines[(i + 1) % lines.size()];
    }
    check(cudaMemcpy(room, next.data(), bytes, cudaMemcpyHostToDevice));
    return cycles_each(steps, [=](size_t n) { follow<uses_l1><<<1, lanes>>>(room, n, room); });
}

// Each thread has `width` values, and does the step to each of them again and again.
template <int width, class T, class Step>
__global__ void repeat(int count, Step step, unsigned* memory) {
    __shared__ unsigned shared[1024];
    shared[threadIdx.x] = 0;
    __syncthreads();
    T values[width];
    for (int j = 0; j < width; ++j) {
        values[j] = T(memory[j]);
    }
#pragma unroll 16
    for (int i = 0; i < count; ++i) {
        for (T& value : values) {
            value = step(value, shared, memory);
        }
    }
    for (T value : values) {
        keep(value, memory);
    }
}

template <class T, class Step>
double latency_of(Step step, int threads = 32) {
    return cycles_each(rounds, [&](size_t n) { repeat<1, T><<<1, threads>>>(n, step, room); });
}

// The cycles that a busy multiprocessor takes for a warp's step.
template <class T, class Step>
double cycles_of(Step step, int count = rounds) {
    return cycles_each(count,
                       [&](size_t n) {
                           repeat<chains, T><<<device.multiProcessorCount, 1024>>>(n, step, room);
                       }) /
           (32 * chains);
}

template <class Factor, class Sum, int side, int depth>
__global__ void multiply(int count, unsigned* never) {
#if __CUDA_ARCH__ < 800
    if constexpr (sizeof(Factor) == 2)
#endif
    {
        using namespace nvcuda::wmma;
        fragment<matrix_a, side, side, depth, Factor, row_major> a;
        fragment<matrix_b, side, side, depth, Factor, col_major> b;
        fragment<accumulator, side, side, depth, Sum> sums[4];
        fill_fragment(a, Factor(float(*never)));
        fill_fragment(b, Factor(float(*never)));
        for (int j = 0; j < 4; ++j) {
            fill_fragment(sums[j], Sum(j));
        }
        for (int i = 0; i < count; ++i) {
            for (auto& sum : sums) {
                mma_sync(sum, a, b, sum);
            }
        }
        for (auto& sum : sums) {
            for (Sum value : sum.x) {
                keep(value, never);
            }
        }
    }
}

template <class Factor, class Sum, int side, int depth>
double products_per_cycle() {
    return 16.0 * 4 * side * side * depth / cycles_each(rounds, [](size_t n) {
               multiply<Factor, Sum, side, depth><<<device.multiProcessorCount, 512>>>(n, room);
           });
}

#define STEP(T, result)                                                                            \
    [] __device__(T x, [[maybe_unused]] unsigned* shared,                                          \
                  [[maybe_unused]] unsigned* memory) -> T { return result; }

void measure_multiprocessor() {
    check(cudaMemset(room, 0, mib));
    const auto of_doubles = STEP(double, x* x + x);
    const auto special = STEP(float, __log2f(x));
    print("float_cycles", cycles_of<float>(STEP(float, x* x + x)));
    print("double_cycles", cycles_of<double>(of_doubles, 256));
    print("special_cycles", cycles_of<float>(special));
    print("double_latency", latency_of<double>(of_doubles));
    print("special_latency", latency_of<float>(special));
    print("shared_latency", latency_of<unsigned>(STEP(unsigned, shared[x])));
    print("barrier_latency", latency_of<unsigned>(STEP(unsigned, (__syncthreads(), x)), 256));
    print("l1_line_cycles",
          cycles_of<unsigned>(STEP(unsigned, __ldca(memory + x + threadIdx.x % 32 * 33)), 64) / 32);
    print("shared_atomic_cycles",
          cycles_of<unsigned>(STEP(unsigned, atomicAdd(shared + x, x * threadIdx.x)), 16) / 32);
    print(
        "shared_float_atomic_cycles",
        cycles_of<float>(
            STEP(float, atomicAdd(reinterpret_cast<float*>(shared) + threadIdx.x / 32, x + 1)), 4) /
            32);
    const double of_halves = products_per_cycle<half, float, 16, 16>();
    print("tensor_products", of_halves);
    // Only code for sm_90a has wgmma, so this is its documented rate.
    print("warpgroup_products", device.major == 9 ? 2048 : of_halves);
    print("double_tensor_products",
          device.major >= 8 ? products_per_cycle<double, double, 8, 4>() : 0);
}

__global__ void copy(const uint4* in, uint4* out) {
    const size_t first = size_t{blockIdx.x} * 2 * blockDim.x + threadIdx.x;
    const uint4 a = in[first], b = in[first + blockDim.x];
    out[first] = a;
    out[first + blockDim.x] = b;
}

// Each thread touches 8 words that lie far apart, within the first `span` sectors.
template <class Touch>
__global__ void scatter(unsigned span, Touch touch, unsigned* memory) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 8; ++i) {
        unsigned mixed = (thread_number() * 8 + i) * 0x9e3779b1;
        mixed = (mixed ^ mixed >> 15) * 0x85ebca6b;
        sum += touch(memory + 8 * ((mixed ^ mixed >> 13) & (span - 1)));
    }
    keep(sum, memory);
}

template <class Touch>
double ns_of_scattered(size_t bytes, size_t count, Touch touch) {
    return ns_each(count, [&](size_t n) { scatter<<<n / 2048, 256>>>(bytes / 32, touch, room); });
}

__global__ void add_atomically(float* sums, unsigned places) {
    atomicAdd(sums + threadIdx.x % places, 1.0F);
}

void measure_memory() {
    auto* const pieces = reinterpret_cast<uint4*>(room);
    const auto copy_bytes = [&](size_t bytes) {
        copy<<<bytes / 2 / 8192, 256>>>(pieces, pieces + bytes / 32);
    };
    const double ns_per_byte = ns_each(128 * mib, copy_bytes);
    print("dram_bytes_per_ns", 1 / ns_per_byte);
    // What is still in the cache at the end of a copy has not been paid for.
    const double beyond_launch =
        raw_ns([&] { copy_bytes(256 * mib); }) - raw_ns([&] { copy_bytes(16384); });
    print("unwritten_bytes", std::round(std::max(0.0, 256 * mib - beyond_launch / ns_per_byte)));
    const auto read_bytes = [&](int blocks) {
        return
            [=](size_t bytes) { read<<<blocks, 1024>>>(pieces, bytes / 16, 2 * mib / 16, room); };
    };
    print("l2_bytes_per_ns", 1 / ns_each(512 * mib, read_bytes(2 * device.multiProcessorCount)));
    print("l2_bytes_per_cycle", 1 / cycles_each(16 * mib, read_bytes(1)));
    const auto load = [] __device__(unsigned* word) { return __ldcg(word); };
    print("dram_scattered_ns", ns_of_scattered(256 * mib, mib / 2, load));
    print("l2_scattered_load_ns", ns_of_scattered(2 * mib, 8 * mib, load));
    print("l2_scattered_store_ns",
          ns_of_scattered(2 * mib, 8 * mib, [] __device__(unsigned* word) { return *word = 0; }));
    print("scattered_atomic_ns", ns_of_scattered(2 * mib, 8 * mib, [] __device__(unsigned* word) {
              return atomicAdd(word, 0), 0U;
          }));
    const auto add_to = [](unsigned places) {
        return [=](size_t warps) {
            add_atomically<<<warps / 8, 256>>>(reinterpret_cast<float*>(room), places);
        };
    };
    print("address_atomic_ns", ns_each(4096, add_to(1)) / 32);
    print("line_atomic_ns", ns_each(32768, add_to(32)));
    print("l1_latency", latency_within<true>(4096, 4096));
    print("l2_latency", latency_within<false>(mib / 4, 4096));
    print("dram_latency", latency_within<false>(64 * mib, 512));
    print("scattered_latency", latency_within<false>(64 * mib, 128, 32));
}

void measure_copies() {
    constexpr size_t bytes = 16 * mib;
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, 2 * bytes));
    const std::vector<char> pageable(2 * bytes);
    const auto from = [](const void* host) {
        return [=](size_t n) { cudaMemcpyAsync(room, host, n, cudaMemcpyHostToDevice); };
    };
    print("pinned_bytes_per_ns", 1 / ns_each(bytes, from(pinned)));
    print("pageable_bytes_per_ns", 1 / ns_each(bytes, from(pageable.data())));
    print("copy_ns", raw_ns([&] { from(pinned)(4); }) - raw_ns([] {}));
}

} // namespace

int main() {
    check(cudaGetDeviceProperties(&device, 0));
    check(cudaMalloc(&room, room_bytes));
    check(cudaMemset(room, 0, room_bytes));
    std::printf("{\n  \"title\": \"%s\",\n  \"measured\": true", device.name);
    print("multiprocessors", device.multiProcessorCount);
    print("resident_threads", device.maxThreadsPerMultiProcessor);
    print("resident_blocks", device.maxBlocksPerMultiProcessor);
    print("shared_bytes", device.sharedMemPerMultiprocessor);
    print("l2_bytes", device.l2CacheSize);
    measure_launches();
    measure_multiprocessor();
    measure_memory();
    measure_copies();
    std::puts("\n}");
}
