// The C++ forms of the runtime API, which take typed pointers, variables and kernels.
#pragma once

#include "../cuda_runtime_api.h"

#include <type_traits>

GPULAB_INLINE cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

template <class T>
GPULAB_INLINE cudaError_t cudaMalloc(T** memory, size_t bytes) {
    return cudaMalloc((void**)memory, bytes);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMallocAsync(T** memory, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync((void**)memory, bytes, stream);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMallocPitch(T** memory, size_t* pitch, size_t row_bytes,
                                          size_t rows) {
    return cudaMallocPitch((void**)memory, pitch, row_bytes, rows);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMallocManaged(T** memory, size_t bytes,
                                            unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void**)memory, bytes, flags);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMallocHost(T** memory, size_t bytes, unsigned flags = 0) {
    return flags != 0 ? cudaHostAlloc((void**)memory, bytes, flags)
                      : static_cast<cudaError_t (&)(void**, size_t)>(cudaMallocHost)((void**)memory,
                                                                                     bytes);
}
template <class T>
GPULAB_INLINE cudaError_t cudaHostAlloc(T** memory, size_t bytes, unsigned flags) {
    return cudaHostAlloc((void**)memory, bytes, flags);
}
template <class T>
GPULAB_INLINE cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
    return cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}

// A project's own compiler may read this as an older C++, and then goes without these checks.
#if __cplusplus >= 202002L
// With typed pointers the compiler may know the size of a host array, which the library does not.
template <class To, class From>
    requires std::is_convertible_v<To*, void*> && std::is_convertible_v<From*, const void*>
GPULAB_INLINE cudaError_t cudaMemcpy(To* to, From* from, size_t bytes, cudaMemcpyKind direction) {
    gpulab_emulator_copy_sizes(__builtin_object_size(to, 0), __builtin_object_size(from, 0));
    return cudaMemcpy((void*)to, (const void*)from, bytes, direction);
}
template <class To, class From>
    requires std::is_convertible_v<To*, void*> && std::is_convertible_v<From*, const void*>
GPULAB_INLINE cudaError_t cudaMemcpyAsync(To* to, From* from, size_t bytes,
                                          cudaMemcpyKind direction, cudaStream_t stream = nullptr) {
    gpulab_emulator_copy_sizes(__builtin_object_size(to, 0), __builtin_object_size(from, 0));
    return cudaMemcpyAsync((void*)to, (const void*)from, bytes, direction, stream);
}

template <class Real>
    requires std::is_floating_point_v<Real>
GPULAB_INLINE cudaError_t cudaMemset(void* memory, Real value, size_t bytes) {
    gpulab_emulator_set_with_float(value);
    return cudaMemset(memory, static_cast<int>(value), bytes);
}
template <class Real>
    requires std::is_floating_point_v<Real>
GPULAB_INLINE cudaError_t cudaMemsetAsync(void* memory, Real value, size_t bytes,
                                          cudaStream_t stream = nullptr) {
    gpulab_emulator_set_with_float(value);
    return cudaMemsetAsync(memory, static_cast<int>(value), bytes, stream);
}
#endif

template <class T>
GPULAB_INLINE cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
    return cudaGetSymbolAddress(address, (const void*)&symbol);
}
template <class T>
GPULAB_INLINE cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
    return cudaGetSymbolSize(bytes, (const void*)&symbol);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes,
                                             size_t offset = 0,
                                             cudaMemcpyKind direction = cudaMemcpyHostToDevice) {
    gpulab_emulator_copy_sizes(SIZE_MAX, __builtin_object_size(from, 0));
    return cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, direction);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes,
                                               size_t offset = 0,
                                               cudaMemcpyKind direction = cudaMemcpyDeviceToHost) {
    gpulab_emulator_copy_sizes(__builtin_object_size(to, 0), SIZE_MAX);
    return cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, direction);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                                  size_t offset = 0,
                                                  cudaMemcpyKind direction = cudaMemcpyHostToDevice,
                                                  cudaStream_t stream = nullptr) {
    return cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, direction, stream);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMemcpyFromSymbolAsync(
    void* to, const T& symbol, size_t bytes, size_t offset = 0,
    cudaMemcpyKind direction = cudaMemcpyDeviceToHost, cudaStream_t stream = nullptr) {
    return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, direction, stream);
}

template <class Kernel>
GPULAB_INLINE cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 blocks, dim3 threads,
                                           void** arguments, size_t shared_bytes = 0,
                                           cudaStream_t stream = nullptr) {
    return cudaLaunchKernel((const void*)kernel, blocks, threads, arguments, shared_bytes, stream);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 blocks, dim3 threads,
                                                      void** arguments, size_t shared_bytes = 0,
                                                      cudaStream_t stream = nullptr) {
    return cudaLaunchCooperativeKernel((const void*)kernel, blocks, threads, arguments,
                                       shared_bytes, stream);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
    return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute,
                                               int value) {
    return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, Kernel* kernel,
                                                         const cudaLaunchConfig_t* config) {
    return cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, config);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, Kernel* kernel,
                                                               const cudaLaunchConfig_t* config) {
    return cudaOccupancyMaxPotentialClusterSize(blocks, (const void*)kernel, config);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaFuncSetCacheConfig(Kernel* kernel, cudaFuncCache preference) {
    return cudaFuncSetCacheConfig((const void*)kernel, preference);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* kernel,
                                                                        int threads,
                                                                        size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads,
                                                         shared_bytes);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                             Kernel* kernel,
                                                             size_t shared_bytes = 0,
                                                             int thread_limit = 0) {
    return cudaOccupancyMaxPotentialBlockSize(blocks, threads, (const void*)kernel, shared_bytes,
                                              thread_limit);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* blocks, int* threads,
                                                                      Kernel* kernel,
                                                                      size_t shared_bytes = 0,
                                                                      int thread_limit = 0,
                                                                      unsigned /*flags*/ = 0) {
    return cudaOccupancyMaxPotentialBlockSize(blocks, threads, kernel, shared_bytes, thread_limit);
}
template <class Kernel, class SharedBytes>
GPULAB_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* threads,
                                                                         Kernel* kernel,
                                                                         SharedBytes shared_bytes,
                                                                         int thread_limit = 0) {
    return gpulab_emulator_best_block_size(
        blocks, threads, (const void*)kernel,
        [](void* held, int size) -> size_t { return (*static_cast<SharedBytes*>(held))(size); },
        &shared_bytes, thread_limit);
}
template <class Kernel, class SharedBytes>
GPULAB_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int* blocks, int* threads, Kernel* kernel, SharedBytes shared_bytes, int thread_limit = 0,
    unsigned /*flags*/ = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(blocks, threads, kernel, shared_bytes,
                                                          thread_limit);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, Kernel* kernel, int threads, size_t shared_bytes, unsigned flags) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                  threads, shared_bytes, flags);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes,
                                                                    Kernel* kernel, int blocks,
                                                                    int threads) {
    return cudaOccupancyAvailableDynamicSMemPerBlock(shared_bytes, (const void*)kernel, blocks,
                                                     threads);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaFuncSetSharedMemConfig(Kernel* kernel, cudaSharedMemConfig banks) {
    return cudaFuncSetSharedMemConfig((const void*)kernel, banks);
}
template <class Kernel>
GPULAB_INLINE cudaError_t cudaFuncGetName(const char** name, Kernel* kernel) {
    return cudaFuncGetName(name, (const void*)kernel);
}

template <class T>
GPULAB_INLINE cudaError_t cudaMallocFromPoolAsync(T** memory, size_t bytes, cudaMemPool_t pool,
                                                  cudaStream_t stream) {
    return cudaMallocFromPoolAsync((void**)memory, bytes, pool, stream);
}
template <class T>
GPULAB_INLINE cudaError_t cudaMallocAsync(T** memory, size_t bytes, cudaMemPool_t pool,
                                          cudaStream_t stream) {
    return cudaMallocFromPoolAsync((void**)memory, bytes, pool, stream);
}

template <class T>
GPULAB_INLINE cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                         const cudaGraphNode_t* after, size_t count,
                                                         const T& symbol, const void* from,
                                                         size_t bytes, size_t offset,
                                                         cudaMemcpyKind direction) {
    return cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, (const void*)&symbol, from,
                                          bytes, offset, direction);
}
template <class T>
GPULAB_INLINE cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                                           const cudaGraphNode_t* after,
                                                           size_t count, void* to, const T& symbol,
                                                           size_t bytes, size_t offset,
                                                           cudaMemcpyKind direction) {
    return cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, (const void*)&symbol,
                                            bytes, offset, direction);
}

// The emulator cannot run these in any form.
#define GPULAB_LACKS(name)                                                                         \
    template <class... Arguments>                                                                  \
    GPULAB_INLINE cudaError_t name(const Arguments&...) {                                          \
        return gpulab_emulator_unsupported(#name);                                                 \
    }
GPULAB_LACKS(cudaGetKernel)
GPULAB_LACKS(cudaGraphExecMemcpyNodeSetParamsFromSymbol)
GPULAB_LACKS(cudaGraphExecMemcpyNodeSetParamsToSymbol)
GPULAB_LACKS(cudaGraphMemcpyNodeSetParamsFromSymbol)
GPULAB_LACKS(cudaGraphMemcpyNodeSetParamsToSymbol)
GPULAB_LACKS(cudaLibraryGetGlobal)
GPULAB_LACKS(cudaLibraryGetManaged)
GPULAB_LACKS(cudaLibraryGetUnifiedFunction)
GPULAB_LACKS(cudaMemDiscardAndPrefetchBatchAsync)
GPULAB_LACKS(cudaMemPrefetchBatchAsync)
GPULAB_LACKS(cudaMemcpyBatchAsync)
GPULAB_LACKS(cudaUserObjectCreate)
#undef GPULAB_LACKS
