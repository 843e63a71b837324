// Starts kernels with their errors checked, the same way on a GPU and on the emulator.
#pragma once

#include <gpulab/architecture_advice.h>
#include <gpulab/variant.h>

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <string>

namespace gpulab {

namespace detail {

// Names both sides when the code was compiled for other GPUs than this one.
inline std::string architecture_hint([[maybe_unused]] cudaError_t status) {
#ifdef __CUDA_ARCH_LIST__
    if (status == cudaErrorUnsupportedPtxVersion) {
        return "; update the driver, or build with -DCMAKE_CUDA_ARCHITECTURES=native";
    }
    int device = 0;
    cudaDeviceProp gpu{};
    if (status == cudaErrorNoKernelImageForDevice && cudaGetDevice(&device) == cudaSuccess &&
        cudaGetDeviceProperties(&gpu, device) == cudaSuccess) {
        return "; " + architecture_advice(gpu.major * 10 + gpu.minor, {__CUDA_ARCH_LIST__},
                                          CUDART_VERSION / 1000);
    }
#endif
    return {};
}

} // namespace detail

// Throws unless the call succeeded: check(cudaMemsetAsync(...), "cudaMemsetAsync").
inline void check(cudaError_t status, const char* call) {
    if (status != cudaSuccess) {
        cudaGetLastError(); // or the next case would find this error after its own launch
        throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status) + " (" +
                                 cudaGetErrorName(status) + ")" +
                                 detail::architecture_hint(status));
    }
}

inline int device_attribute(cudaDeviceAttr attribute) {
    int device = 0;
    int value = 0;
    check(cudaGetDevice(&device), "cudaGetDevice");
    check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
    return value;
}

inline unsigned multiprocessors() {
    return static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount));
}

// What goes between <<< and >>>.
struct Shape {
    dim3 blocks;
    dim3 threads;
    std::size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
};

// Enough blocks to cover `items`, and at least one.
inline unsigned blocks_for(std::uint64_t items, std::uint64_t per_block) {
    constexpr std::uint64_t largest_grid = 0x7fffffff;
    const std::uint64_t blocks = items / per_block + (items % per_block != 0 ? 1 : 0);
    if (blocks > largest_grid) {
        throw Skip("needs " + std::to_string(blocks) + " blocks, and a grid holds at most " +
                   std::to_string(largest_grid));
    }
    return static_cast<unsigned>(std::max<std::uint64_t>(blocks, 1));
}

namespace detail {

// A kernel gets more than 48 KiB of shared memory only by asking. Its static arrays count toward
// that, so a smaller `bytes` may need asking too.
template <class Kernel>
void allow_shared_bytes(Kernel kernel, std::size_t bytes) {
    if (bytes > 0) {
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(bytes)),
              "cudaFuncSetAttribute");
    }
}

// This and its callers are inlined, so that the emulator can name the line of a launch.
template <class... Params, class... Args>
[[gnu::always_inline]] inline void start(bool cooperative, void (*kernel)(Params...),
                                         const Shape& shape, const Args&... args) {
    allow_shared_bytes(kernel, shape.shared_bytes);
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = shape.stream;
    config.attrs = &attribute;
    config.numAttrs = cooperative ? 1 : 0;
    check(cudaLaunchKernelEx(&config, kernel, args...), "kernel launch");
}

} // namespace detail

// How many blocks of this kernel the whole device holds at once.
template <class... Params>
unsigned resident_blocks(void (*kernel)(Params...), unsigned threads,
                         std::size_t shared_bytes = 0) {
    detail::allow_shared_bytes(kernel, shared_bytes);
    int per_multiprocessor = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel,
                                                        static_cast<int>(threads), shared_bytes),
          "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    return static_cast<unsigned>(per_multiprocessor) * multiprocessors();
}

// launch(kernel, {blocks, threads}, arguments...)
template <class... Params, class... Args>
[[gnu::always_inline]] inline void launch(void (*kernel)(Params...), const Shape& shape,
                                          const Args&... args) {
    detail::start(false, kernel, shape, args...);
}

// As `launch`, for a kernel that calls grid.sync(). Its blocks must all be resident at once, so a
// 1-D grid is cut down to what fits: the kernel has to stride over its work.
template <class... Params, class... Args>
[[gnu::always_inline]] inline void launch_cooperative(void (*kernel)(Params...), Shape shape,
                                                      const Args&... args) {
    const unsigned threads = shape.threads.x * shape.threads.y * shape.threads.z;
    shape.blocks.x = std::min(shape.blocks.x, resident_blocks(kernel, threads, shape.shared_bytes));
    detail::start(true, kernel, shape, args...);
}

// Sets device memory to zero, in order with the launches.
template <class T>
void clear(T* memory, std::uint64_t count = 1) {
    check(cudaMemsetAsync(memory, 0, count * sizeof(T)), "cudaMemsetAsync");
}

// Host code that is compiled without nvcc may use all of the above.
#if defined(__CUDACC__) || defined(__CUDA__)

// This thread's place in a 1-D grid. 64 bits, because the product overflows 32.
__device__ inline std::uint64_t global_thread() {
    return std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::uint64_t grid_threads() {
    return std::uint64_t{gridDim.x} * blockDim.x;
}

// The block's `shared_bytes`, aligned to 16: what `extern __shared__ T name[]` gives.
template <class T>
__device__ T* dynamic_shared() {
    extern __shared__ __align__(16) unsigned char gpulab_dynamic_shared[];
    return reinterpret_cast<T*>(gpulab_dynamic_shared);
}

#endif

} // namespace gpulab
