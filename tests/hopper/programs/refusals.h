// What the runtime answers to calls at the edge of what it allows. The test compares the answers
// with a GPU's.
#pragma once

#include "common.h"

#include <functional>
#include <thread>
#include <utility>

namespace refusals {

__device__ int counter = 7;
__global__ void count() {
    ++counter;
}
__global__ void plain() {}
__global__ void __cluster_dims__(2) in_pairs() {}

inline void tell(const std::string& name, long long answer) {
    std::printf("%s = %lld\n", name.c_str(), answer);
    cudaGetLastError();
}
#define TELL(...) tell(#__VA_ARGS__, __VA_ARGS__)

EXAMPLE(answers_about_launches) {
    const auto launch = [](void (*kernel)(), unsigned blocks, unsigned cluster) {
        cudaLaunchAttribute size = {cudaLaunchAttributeClusterDimension};
        size.val.clusterDim = {cluster, 1, 1};
        const cudaLaunchConfig_t config = {blocks, 1, 0, nullptr, &size, cluster != 0 ? 1U : 0U};
        return cudaLaunchKernelEx(&config, kernel);
    };
    const auto resident = [](size_t shared_bytes) {
        int blocks = -1;
        return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, in_pairs, 256, shared_bytes) *
                   100 +
               blocks;
    };
    TELL(launch(in_pairs, 3, 0));
    TELL(launch(in_pairs, 4, 2));
    TELL(launch(in_pairs, 4, 4));
    TELL(launch(plain, 5, 2));
    TELL(launch(plain, 16, 16));
    TELL(resident(40 << 10));
    TELL(resident(100 << 10));
    TELL(cudaFuncSetAttribute(in_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10));
    TELL(resident(100 << 10) + 0);
    TELL(cudaFuncSetAttribute(in_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10));
    TELL(cudaFuncSetAttribute(in_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 10));
    TELL(resident(2 << 10));
}

EXAMPLE(answers_in_a_callback) {
    static const Device<int>* data = nullptr;
    const Device<int> own(1);
    data = &own;
    const cudaHostFn_t callback = [](void*) {
        void* memory = nullptr;
        int value = 0;
        TELL(cudaMalloc(&memory, 4));
        TELL(cudaMemcpy(&value, data->data(), 4, cudaMemcpyDeviceToHost));
        TELL(cudaStreamQuery(nullptr));
    };
    EXPECT_OK(cudaLaunchHostFunc(nullptr, callback, nullptr));
    EXPECT_OK(cudaDeviceSynchronize());
}

// Each answer is the call's code times 1000, plus that of the end of the capture.
EXAMPLE(answers_during_a_capture) {
    cudaStream_t stream, other;
    cudaEvent_t earlier, event;
    const Device<int> data(1);
    alignas(4096) static int host[1024];
    void *memory = nullptr, *pinned = nullptr;
    size_t bytes = 0;
    float ms = 0;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
    cudaEventCreate(&earlier);
    cudaEventCreate(&event);
    cudaEventRecord(earlier, other);
    cudaDeviceSynchronize();
    for (const cudaStreamCaptureMode mode :
         {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed}) {
        const auto during = [&](const char* name, const std::function<cudaError_t()>& call) {
            cudaGraph_t graph = nullptr;
            EXPECT_OK(cudaStreamBeginCapture(stream, mode));
            const cudaError_t answer = call(), end = cudaStreamEndCapture(stream, &graph);
            tell(std::string(mode == cudaStreamCaptureModeGlobal ? "global: " : "relaxed: ") + name,
                 answer * 1000 + end);
            EXPECT(end != cudaSuccess || cudaGraphDestroy(graph) == cudaSuccess);
        };
#define DURING(...) during(#__VA_ARGS__, [&] { return __VA_ARGS__; })
        DURING(cudaMalloc(&memory, 4));
        DURING(cudaFree(std::exchange(memory, nullptr)));
        DURING(cudaMallocHost(&pinned, 4));
        DURING(cudaFreeHost(std::exchange(pinned, nullptr)));
        DURING(cudaMemcpy(host, data.data(), 4, cudaMemcpyDeviceToHost));
        DURING(cudaMemset(data.data(), 0, 4));
        DURING(cudaMemcpyToSymbol(counter, host, 4));
        DURING(cudaMemcpyAsync(host, data.data(), 4, cudaMemcpyDeviceToHost, stream));
        DURING(cudaMemcpyAsync(host, data.data(), 4, cudaMemcpyDeviceToHost, other));
        DURING(cudaMallocAsync(&memory, 4, other));
        DURING(cudaFreeAsync(std::exchange(memory, nullptr), other));
        DURING(cudaDeviceSynchronize());
        DURING(cudaStreamSynchronize(stream));
        DURING(cudaStreamSynchronize(other));
        DURING(cudaStreamQuery(stream));
        DURING(cudaStreamQuery(other));
        DURING(cudaStreamQuery(nullptr));
        DURING(cudaEventSynchronize(earlier));
        DURING(cudaEventQuery(earlier));
        DURING(cudaEventElapsedTime(&ms, earlier, earlier));
        DURING(cudaStreamWaitEvent(stream, earlier));
        DURING(cudaEventRecord(event, stream), cudaEventQuery(event));
        DURING(cudaEventRecord(event, stream), cudaEventElapsedTime(&ms, earlier, event));
        DURING(cudaStreamBeginCapture(stream, mode));
        DURING(cudaMemGetInfo(&bytes, &bytes));
        DURING(cudaHostRegister(host, sizeof host, 0));
        DURING(cudaHostUnregister(host));
        DURING(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
        during("from another thread", [&] {
            cudaGraph_t graph = nullptr;
            cudaError_t answer = cudaSuccess;
            std::thread([&] { answer = cudaStreamEndCapture(stream, &graph); }).join();
            return answer;
        });
    }
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other);
}

EXAMPLE(answers_about_memory) {
    const Device<char> data(256);
    char host[8] = {};
    void* memory = &host;
    cudaEvent_t event;
    cudaStream_t stream;
    size_t pitch = 0;
    TELL(cudaMalloc(&memory, 0) + (memory != nullptr));
    TELL(cudaMallocManaged(&memory, 0) + (memory != nullptr));
    TELL(cudaMallocManaged(&memory, 4, 0));
    TELL(cudaHostAlloc(&memory, 4, 0x80));
    TELL(cudaMallocPitch(&memory, &pitch, 0, 4) + pitch);
    TELL(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    TELL(cudaMemcpy(data.data(), host, 8, cudaMemcpyHostToHost));
    TELL(cudaMemset(data.data() + 250, 0, 8));
    TELL(cudaFreeHost(data.data()));
    TELL(cudaFree(data.data() + 8));
    TELL(cudaEventCreateWithFlags(&event, 0x80));
    TELL(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    TELL(cudaStreamCreateWithFlags(&stream, 0x80));
    TELL(cudaEventCreate(&event) + cudaEventQuery(event) + cudaEventSynchronize(event));
    TELL(cudaStreamWaitEvent(nullptr, event, 0x80));
}

// A GPU may crash on a stream from before the reset, so none is used.
EXAMPLE(answers_after_a_reset) {
    void* memory = nullptr;
    int value = 0;
    count<<<1, 1>>>();
    EXPECT_OK(cudaMalloc(&memory, 4));
    EXPECT_OK(cudaDeviceReset());
    TELL(cudaMemcpyFromSymbol(&value, counter, sizeof value) * 1000 + value);
    TELL(cudaMemset(memory, 0, 4));
    TELL(cudaFree(memory));
}

} // namespace refusals
