// Graphs, captured and built by hand.
#include "example.h"

namespace {

// Appends a decimal digit, which shows the order of the launches.
__global__ void append(int* number, int digit) {
    *number = *number * 10 + digit;
}

__global__ void sum(int* total, const int* first, const int* second) {
    *total = *first + *second;
}

struct Stream {
    cudaStream_t handle;
    Stream() { EXPECT_OK(cudaStreamCreate(&handle)); }
    ~Stream() { cudaStreamDestroy(handle); }
    operator cudaStream_t() const { return handle; }
};

struct Event {
    cudaEvent_t handle;
    Event() { EXPECT_OK(cudaEventCreate(&handle)); }
    ~Event() { cudaEventDestroy(handle); }
    operator cudaEvent_t() const { return handle; }
};

void begin(cudaStream_t stream) {
    EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

cudaGraph_t end(cudaStream_t stream) {
    cudaGraph_t graph;
    EXPECT_OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

void end_with(cudaError_t code, cudaStream_t stream) {
    cudaGraph_t graph;
    EXPECT_ERROR(code, cudaStreamEndCapture(stream, &graph));
}

// The executable graph outlives the graph.
void run_and_destroy(cudaGraph_t graph, int times) {
    cudaGraphExec_t ready;
    EXPECT_OK(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
    EXPECT_OK(cudaGraphDestroy(graph));
    for (int i = 0; i < times; ++i) {
        EXPECT_OK(cudaGraphLaunch(ready, 0));
    }
    EXPECT_OK(cudaStreamSynchronize(0));
    EXPECT_OK(cudaGraphExecDestroy(ready));
}

cudaGraphNode_t add_append(cudaGraph_t graph, int* number, int digit,
                           cudaGraphNode_t after = nullptr) {
    void* arguments[] = {&number, &digit};
    const cudaKernelNodeParams launch = {(void*)append, 1, 1, 0, arguments, nullptr};
    cudaGraphNode_t node;
    EXPECT_OK(cudaGraphAddKernelNode(&node, graph, &after, after ? 1 : 0, &launch));
    return node;
}

} // namespace

EXAMPLE(capture_of_two_streams) {
    const Array<int> left(1), right(1), total(1);
    const Stream first, second;
    const Event fork, join;
    int* seen = nullptr;
    EXPECT_OK(cudaMallocHost(&seen, sizeof(int)));
    begin(first);
    EXPECT_OK(cudaEventRecord(fork, first));
    EXPECT_OK(cudaStreamWaitEvent(second, fork));
    append<<<1, 1, 0, first>>>(left.data(), 1);
    append<<<1, 1, 0, second>>>(right.data(), 2);
    EXPECT_OK(cudaEventRecord(join, second));
    EXPECT_OK(cudaStreamWaitEvent(first, join));
    sum<<<1, 1, 0, first>>>(total.data(), left.data(), right.data());
    EXPECT_OK(cudaMemcpyAsync(seen, total.data(), sizeof(int), cudaMemcpyDeviceToHost, first));
    EXPECT_OK(
        cudaLaunchHostFunc(first, [](void* value) { *static_cast<int*>(value) += 100; }, seen));
    cudaGraph_t graph = end(first);
    size_t nodes = 0, roots = 0;
    EXPECT_OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT_OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    EXPECT(nodes == 5 && roots == 2 && left[0] == 0);
    run_and_destroy(graph, 2);
    EXPECT(*seen == 133);
    EXPECT_OK(cudaFreeHost(seen));
}

EXAMPLE(what_a_capture_refuses) {
    const Stream stream, other;
    const Event event;
    const Array<int> number(1);
    int seen = 0;
    EXPECT_ERROR(cudaErrorStreamCaptureUnsupported,
                 cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    end_with(cudaErrorIllegalState, stream);

    begin(stream);
    EXPECT_ERROR(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(stream));
    end_with(cudaErrorStreamCaptureInvalidated, stream);

    begin(stream);
    EXPECT_ERROR(cudaErrorStreamCaptureImplicit,
                 cudaMemcpy(&seen, number.data(), sizeof seen, cudaMemcpyDeviceToHost));
    end_with(cudaErrorStreamCaptureInvalidated, stream);

    begin(stream);
    void* memory = nullptr;
    EXPECT_ERROR(cudaErrorStreamCaptureUnsupported, cudaMalloc(&memory, 4));
    end_with(cudaErrorStreamCaptureInvalidated, stream);

    begin(stream);
    EXPECT_OK(cudaEventRecord(event, stream));
    EXPECT_ERROR(cudaErrorCapturedEvent, cudaEventSynchronize(event));
    end_with(cudaErrorStreamCaptureInvalidated, stream);

    begin(stream);
    EXPECT_OK(cudaEventRecord(event, stream));
    EXPECT_OK(cudaStreamWaitEvent(other, event));
    append<<<1, 1, 0, other>>>(number.data(), 1);
    end_with(cudaErrorStreamCaptureUnjoined, stream);
    EXPECT(number[0] == 0);
}

EXAMPLE(graph_built_by_hand) {
    const Array<int> number(2);
    cudaGraph_t graph, child, clone;
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    EXPECT_OK(cudaGraphCreate(&child, 0));
    add_append(child, number.data(), 3);
    cudaGraphNode_t kernel = add_append(graph, number.data(), 2), fill, inner;
    const cudaMemsetParams parameters = {number.data(), 0, 1001, sizeof(int), 2, 1};
    EXPECT_OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &parameters));
#if CUDART_VERSION >= 13000
    EXPECT_OK(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
#else
    EXPECT_OK(cudaGraphAddDependencies(graph, &fill, &kernel, 1));
#endif
    EXPECT_OK(cudaGraphAddChildGraphNode(&inner, graph, &kernel, 1, child));
    cudaKernelNodeParams launch;
    EXPECT_OK(cudaGraphKernelNodeGetParams(kernel, &launch));
    EXPECT(launch.func == (void*)append && *static_cast<int*>(launch.kernelParams[1]) == 2);
    EXPECT_OK(cudaGraphClone(&clone, graph));
    EXPECT_OK(cudaGraphDestroy(graph));
    EXPECT_OK(cudaGraphDestroy(child));
    run_and_destroy(clone, 1);
    EXPECT(number[0] == 100123 && number[1] == 1001);
}

EXAMPLE(updates_of_an_executable_graph) {
    const Array<int> number(1);
    cudaGraph_t graph, other;
    cudaGraphExec_t ready;
    cudaGraphExecUpdateResultInfo outcome;
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    EXPECT_OK(cudaGraphCreate(&other, 0));
    cudaGraphNode_t node = add_append(graph, number.data(), 1);
    EXPECT_OK(cudaGraphInstantiate(&ready, graph, 0));
    EXPECT_OK(cudaGraphLaunch(ready, 0));

    int* data = number.data();
    int digit = 2;
    void* arguments[] = {&data, &digit};
    const cudaKernelNodeParams launch = {(void*)append, 1, 1, 0, arguments, nullptr};
    EXPECT_OK(cudaGraphExecKernelNodeSetParams(ready, node, &launch));
    EXPECT_OK(cudaGraphLaunch(ready, 0));

    cudaGraphNode_t twin = add_append(other, data, 3);
    EXPECT_OK(cudaGraphExecUpdate(ready, other, &outcome));
    EXPECT_OK(cudaGraphLaunch(ready, 0));
    add_append(other, data, 4, twin);
    EXPECT_ERROR(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(ready, other, &outcome));
    EXPECT(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);

    EXPECT_OK(cudaGraphNodeSetEnabled(ready, node, 0));
    EXPECT_OK(cudaGraphLaunch(ready, 0));
    EXPECT(number[0] == 123);
    EXPECT_OK(cudaGraphExecDestroy(ready));
    EXPECT_OK(cudaGraphDestroy(graph));
    EXPECT_OK(cudaGraphDestroy(other));
}

EXAMPLE(memory_that_a_graph_allocates) {
    const Array<int> total(1);
    const Stream stream;
    int* scratch = nullptr;
    begin(stream);
    EXPECT_OK(cudaMallocAsync(&scratch, sizeof(int), stream));
    EXPECT_OK(cudaMemsetAsync(scratch, 0, sizeof(int), stream));
    append<<<1, 1, 0, stream>>>(scratch, 4);
    sum<<<1, 1, 0, stream>>>(total.data(), total.data(), scratch);
    EXPECT_OK(cudaFreeAsync(scratch, stream));
    run_and_destroy(end(stream), 3);
    EXPECT(total[0] == 12);
}
