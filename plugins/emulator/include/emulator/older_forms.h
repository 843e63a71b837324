// The signatures that functions of the runtime API had before CUDA 13.
#pragma once

#include "../cuda_runtime_api.h"

namespace gpulab::emulator {

constexpr cudaMemLocation location_of(int device) {
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
            device};
}

} // namespace gpulab::emulator

#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo

GPULAB_INLINE cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                               cudaStream_t stream = nullptr) {
    return cudaMemPrefetchAsync(memory, bytes, gpulab::emulator::location_of(device), 0, stream);
}
GPULAB_INLINE cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                        int device) {
    return cudaMemAdvise(memory, bytes, advice, gpulab::emulator::location_of(device));
}

GPULAB_INLINE cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                               cudaGraphNode_t* /*error_node*/, char* log,
                                               size_t log_bytes) {
    if (log != nullptr && log_bytes != 0) {
        *log = '\0';
    }
    return cudaGraphInstantiate(ready, graph, 0);
}
GPULAB_INLINE cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                              cudaGraphNode_t* error_node,
                                              cudaGraphExecUpdateResult* result) {
    cudaGraphExecUpdateResultInfo outcome = {};
    const cudaError_t error = cudaGraphExecUpdate(ready, graph, &outcome);
    if (error_node != nullptr) {
        *error_node = outcome.errorNode;
    }
    if (result != nullptr) {
        *result = outcome.result;
    }
    return error;
}

// These have no data for edges.
GPULAB_INLINE cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                   const cudaGraphNode_t* to, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}
GPULAB_INLINE cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph,
                                                      const cudaGraphNode_t* from,
                                                      const cudaGraphNode_t* to, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}
GPULAB_INLINE cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from,
                                            cudaGraphNode_t* to, size_t* count) {
    return cudaGraphGetEdges(graph, from, to, nullptr, count);
}
GPULAB_INLINE cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                       size_t* count) {
    return cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}
GPULAB_INLINE cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node,
                                                         cudaGraphNode_t* nodes, size_t* count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}
// Templates, so that a null pointer or a 0 in the new forms does not fit here too.
template <class = void>
GPULAB_INLINE cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                                   cudaStreamCaptureStatus* status,
                                                   unsigned long long* id, cudaGraph_t* graph,
                                                   const cudaGraphNode_t** after, size_t* count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count);
}
template <class = void>
GPULAB_INLINE cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                              cudaGraphNode_t* after, size_t count,
                                                              unsigned flags = 0) {
    return cudaStreamUpdateCaptureDependencies(stream, after, nullptr, count, flags);
}
