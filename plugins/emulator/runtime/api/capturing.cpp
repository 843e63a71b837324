// The runtime API for capturing a stream as a graph.
#include "device.h"

#include "../call.h"
#include "../capture.h"

#include <cuda_runtime_api.h>

#include <algorithm>

using namespace gpulab::emulator;

namespace {

cudaStreamCaptureStatus status_of(const Capture* capture) {
    if (capture == nullptr) {
        return cudaStreamCaptureStatusNone;
    }
    return capture->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

} // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return api_call(THIS_CALL, [&] { begin_capture(checked(stream), mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
    return api_call(THIS_CALL, [&] {
        begin_capture(checked(stream), mode, graph, checked(graph, after, count));
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return api_call(THIS_CALL, [&] {
        set_if_wanted(graph, nullptr);
        set_if_wanted(graph, end_capture(checked(stream)));
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return api_call(THIS_CALL, [&] {
        refuse_question_about(checked(stream));
        required(status, "the place for the status") = status_of(capture_of(checked(stream)));
    });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** after, const cudaGraphEdgeData** edges,
                                     size_t* count) {
    return api_call(THIS_CALL, [&] {
        refuse_question_about(checked(stream));
        const Capture* running = capture_of(checked(stream));
        required(status, "the place for the status") = status_of(running);
        if (running != nullptr) {
            const Nodes& last = running->last_nodes.at(checked(stream));
            set_if_wanted(id, running->id);
            set_if_wanted(graph, running->graph);
            set_if_wanted(after, last.data());
            set_if_wanted(edges, nullptr);
            set_if_wanted(count, last.size());
        }
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* /*edges*/, size_t count,
                                                unsigned flags) {
    return api_call(THIS_CALL, [&] {
        Capture* running = capture_of(checked(stream));
        if (running == nullptr) {
            refuse(cudaErrorIllegalState, "invalid_argument", "the stream is not being captured",
                   "Call cudaStreamBeginCapture on it first.");
        }
        const Nodes given = checked(running->graph, after, count);
        Nodes& last = running->last_nodes[checked(stream)];
        std::erase_if(last, [&](cudaGraphNode_t node) {
            return flags == cudaStreamSetCaptureDependencies ||
                   std::ranges::count(given, node) != 0;
        });
        last.insert(last.end(), given.begin(), given.end());
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return api_call(THIS_CALL, [&] { std::swap(required(mode, "the mode"), thread_capture_mode); });
}
