// What the runtime does at the edge of what it allows. Each example needs a process of its own, and
// edges.txt is what they print on a GPU.
#include "edges_of_graphs.h"
#include "edges_of_memory.h"

#include <atomic>
#include <chrono>

__global__ void __cluster_dims__(2) in_pairs() {}
__global__ void other_kernel() {}
__global__ void fail() {
    __trap();
}

template <class Test>
void poll_for_a_while(Test test) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    while (!test() && std::chrono::steady_clock::now() < end) {
    }
}

EXAMPLE(a_host_node_wakes_the_host) {
    static std::atomic<bool> is_done;
    int* value = nullptr;
    EXPECT_OK(cudaMallocHost(&value, sizeof *value));
    cudaStream_t stream = new_stream();
    cudaGraphLaunch(executable(captured(stream,
                                        [&] {
                                            put<<<1, 1, 0, stream>>>(value, 3);
                                            cudaLaunchHostFunc(
                                                stream, [](void*) { is_done = true; }, nullptr);
                                        })),
                    stream);
    poll_for_a_while([] { return is_done.load(); });
    tell("the value", *value);
    EXPECT_OK(cudaFreeHost(value));
}

EXAMPLE(occupancy) {
    const auto resident = [](void (*kernel)(), size_t shared_bytes) {
        int blocks = -1;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 32, shared_bytes);
        return blocks;
    };
    for (const size_t bytes : {20200, 45568, 45600}) {
        tell("blocks of " + std::to_string(bytes) + " bytes", resident(nothing, bytes));
    }
    size_t bytes = 0;
    for (const int blocks : {5, 7}) {
        cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, nothing, blocks, 32);
        tell("bytes for " + std::to_string(blocks) + " blocks", static_cast<long long>(bytes));
    }
    for (const int percent : {0, 10, 25, 50, 75}) {
        cudaFuncSetAttribute(other_kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
        tell("blocks with a carveout of " + std::to_string(percent), resident(other_kernel, 16384));
    }
}

EXAMPLE(sizes_of_clusters) {
    int count = -1;
    cudaOccupancyMaxPotentialClusterSize(&count, in_pairs, Configuration(4, 0).get());
    tell("the largest cluster of a kernel for pairs", count);
    tell("active clusters of no size",
         cudaOccupancyMaxActiveClusters(&count, nothing, Configuration(4, 0).get()));
    tell("active clusters of another size",
         cudaOccupancyMaxActiveClusters(&count, in_pairs, Configuration(4, 4).get()));
    tell("pairs in clusters of 1", cudaLaunchKernelEx(Configuration(4, 1).get(), in_pairs));
    for (const auto side :
         {cudaFuncAttributeRequiredClusterWidth, cudaFuncAttributeRequiredClusterHeight,
          cudaFuncAttributeRequiredClusterDepth}) {
        cudaFuncSetAttribute(nothing, side, 0);
    }
    tell("pairs where a size of 0 is required",
         cudaLaunchKernelEx(Configuration(4, 2).get(), nothing));
    tell("changing a compiled size",
         cudaFuncSetAttribute(in_pairs, cudaFuncAttributeRequiredClusterWidth, 4));
}

EXAMPLE(settings_and_a_reset) {
    size_t bytes = 0;
    int* pooled = nullptr;
    tell("setting the depth of waits", cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
    tell("getting the depth of waits", cudaDeviceGetLimit(&bytes, cudaLimitDevRuntimeSyncDepth));
    EXPECT_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    EXPECT_OK(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
    EXPECT_OK(cudaMallocAsync(&pooled, sizeof *pooled, nullptr));
    put<<<1, 1>>>(pooled, 6);
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_OK(cudaDeviceReset());
    cudaFuncAttributes attributes{};
    cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize);
    cudaFuncGetAttributes(&attributes, nothing);
    tell("MiB of heap", static_cast<long long>(bytes >> 20));
    tell("the carveout", attributes.preferredShmemCarveout);
    tell("a pool's memory", value_at(pooled));
    tell("freeing it", cudaFree(pooled));
}

EXAMPLE(contexts) {
    CUcontext primary = nullptr, own = nullptr, current = nullptr;
    CUdeviceptr memory = 0, none = 0;
    const char* name = "";
    // No call of the runtime may come first, as it would retain the primary context.
    const auto print = [](const char* what, int answer) { std::printf("%s = %d\n", what, answer); };
    cuInit(0);
    print("releasing before retaining", cuDevicePrimaryCtxRelease(0));
    cuDevicePrimaryCtxRetain(&primary, 0);
    cuCtxSetCurrent(primary);
    cuMemAlloc(&memory, 64);
    print("allocating 0 bytes", cuMemAlloc(&none, 0));
    print("filling misaligned words", cuMemsetD32(memory + 1, 0, 2));
    print("the name of no error", cuGetErrorName(static_cast<CUresult>(998), &name));
    cuCtxCreate(&own, nullptr, 0, 0);
    cuCtxSetCurrent(nullptr);
    cuCtxGetCurrent(&current);
    print("setting null pops a context", current == primary);
    cuCtxDestroy(own);
    cuCtxSetCurrent(primary);
    print("memory of another context", cuMemsetD32(memory, 0, 2));
    print("freeing it", cuMemFree(memory));
}

EXAMPLE(after_a_fault) {
    static std::atomic<int> status{-1};
    int value = 0;
    cudaDeviceProp properties{};
    cudaStream_t stream = new_stream();
    fail<<<1, 1, 0, stream>>>();
    const cudaError_t added = cudaStreamAddCallback(
        stream, [](cudaStream_t, cudaError_t error, void*) { status = error; }, nullptr, 0);
    tell("waiting", cudaDeviceSynchronize());
    poll_for_a_while([] { return status >= 0; });
    tell("the callback is told, or refused", added != cudaSuccess || status > 0);
    tell("cudaGetDeviceCount", cudaGetDeviceCount(&value));
    tell("cudaGetDevice", cudaGetDevice(&value));
    tell("cudaSetDevice", cudaSetDevice(0));
    tell("cudaGetDeviceProperties", cudaGetDeviceProperties(&properties, 0));
    tell("cudaDeviceGetAttribute", cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    tell("cudaRuntimeGetVersion", cudaRuntimeGetVersion(&value));
    tell("cudaDriverGetVersion", cudaDriverGetVersion(&value));
}
