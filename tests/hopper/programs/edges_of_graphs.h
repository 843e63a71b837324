// Updating graphs, their memory, and captures.
#pragma once

#include "edges.h"

#include <cooperative_groups.h>

static __global__ void put_cluster_size(int* place) {
    if (blockIdx.x == 0) {
        *place = static_cast<int>(cooperative_groups::this_cluster().num_blocks());
    }
}

static __global__ void put_is_cooperative(int* place) {
    *place = cooperative_groups::this_grid().is_valid();
}

inline cudaEvent_t new_event() {
    cudaEvent_t event = nullptr;
    EXPECT_OK(cudaEventCreate(&event));
    return event;
}

inline cudaGraph_t new_graph() {
    cudaGraph_t graph = nullptr;
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    return graph;
}

// Null if the capture fails.
template <class Body>
cudaGraph_t captured(cudaStream_t stream, Body body) {
    cudaGraph_t graph = nullptr;
    EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    body();
    cudaStreamEndCapture(stream, &graph);
    cudaGetLastError();
    return graph;
}

inline cudaGraphExec_t executable(cudaGraph_t graph, unsigned flags = 0) {
    cudaGraphExec_t ready = nullptr;
    EXPECT_OK(cudaGraphInstantiateWithFlags(&ready, graph, flags));
    return ready;
}

inline cudaGraphNode_t first_node(cudaGraph_t graph) {
    cudaGraphNode_t node = nullptr;
    size_t count = 1;
    cudaGraphGetNodes(graph, &node, &count);
    return node;
}

EXAMPLE(new_parameters_of_a_kernel_node) {
    const Array<int> answer(1);
    int* place = answer.data();
    cudaStream_t stream = new_stream();
    cudaKernelNodeParams launch{};
    const auto set_again = [&](const std::string& name, cudaGraph_t graph) {
        cudaGraphExec_t ready = executable(graph);
        cudaGraphKernelNodeGetParams(first_node(graph), &launch);
        cudaGraphExecKernelNodeSetParams(ready, first_node(graph), &launch);
        cudaGraphLaunch(ready, stream);
        tell(name + " in the executable", value_at(place));
        cudaGraphKernelNodeSetParams(first_node(graph), &launch);
        cudaGraphLaunch(executable(graph), stream);
        tell(name + " in the graph", value_at(place));
    };
    set_again("the cluster's size", captured(stream, [&] {
                  cudaLaunchKernelEx(Configuration(4, 2, stream).get(), put_cluster_size, place);
              }));
    void* arguments[] = {static_cast<void*>(&place)};
    set_again("it is cooperative", captured(stream, [&] {
                  cudaLaunchCooperativeKernel(put_is_cooperative, 1, 1, arguments, 0, stream);
              }));

    struct {
        int* place;
        int value;
    } packed{place, 42};
    size_t bytes = sizeof place + sizeof(int);
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    launch = {reinterpret_cast<void*>(put), 1, 1, 0, nullptr, extra};
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node = nullptr;
    tell("packed arguments", cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
    cudaGraphLaunch(executable(graph), stream);
    tell("their value", value_at(place));
}

EXAMPLE(updating_a_graph) {
    const Array<int> data(1024);
    int* place = data.data();
    cudaStream_t stream = new_stream(), side = new_stream();
    cudaGraphExecUpdateResultInfo outcome{};
    const auto update = [&](const std::string& name, cudaGraph_t from, cudaGraph_t to) {
        cudaGraphExec_t ready = executable(from);
        tell(name, cudaGraphExecUpdate(ready, to, &outcome) * 1000 + outcome.result);
        return ready;
    };
    const auto branches = [&](bool is_side_first, int value) {
        cudaEvent_t fork = new_event(), join = new_event();
        return captured(stream, [&] {
            nothing<<<1, 1, 0, stream>>>();
            cudaEventRecord(fork, stream);
            cudaStreamWaitEvent(side, fork);
            nothing<<<1, 1, 0, stream>>>();
            for (const bool is_side : {is_side_first, !is_side_first}) {
                put<<<1, 1, 0, is_side ? side : stream>>>(place + is_side, value + is_side);
            }
            cudaEventRecord(join, side);
            cudaStreamWaitEvent(stream, join);
            nothing<<<1, 1, 0, stream>>>();
        });
    };
    cudaGraphLaunch(update("nodes made in another order", branches(false, 1), branches(true, 3)),
                    stream);
    tell("their values", value_at(place) * 10 + value_at(place + 1));

    void* arguments[] = {static_cast<void*>(&place)};
    cudaGraph_t plain = captured(stream, [&] { put_is_cooperative<<<1, 1, 0, stream>>>(place); });
    update("cooperative to plain",
           captured(stream,
                    [&] {
                        cudaLaunchCooperativeKernel(put_is_cooperative, 1, 1, arguments, 0, stream);
                    }),
           plain);
    const auto filling = [&](size_t rows) {
        return captured(stream, [&] { cudaMemset2DAsync(place, 512, 0, 16, rows, stream); });
    };
    update("more rows to fill", filling(2), filling(4));
    cudaGraph_t fill = filling(1);
    update("another type of node", plain, fill);
    tell("that node is named", outcome.errorNode == first_node(fill));
}

EXAMPLE(building_a_graph) {
    const Array<int> data(2);
    cudaGraph_t graph = new_graph(), other = nullptr;
    cudaGraphNode_t empty = nullptr, node = nullptr;
    EXPECT_OK(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
    tell("disabling an empty node", cudaGraphNodeSetEnabled(executable(graph), empty, 0));
    const cudaGraphNode_t twice[] = {empty, empty};
    tell("one dependency twice", cudaGraphAddEmptyNode(&node, graph, twice, 2));
    tell("a copy of 0 bytes",
         cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, data.data(), data.data() + 1, 0,
                                  cudaMemcpyDeviceToDevice));
    tell("flags for a new graph", cudaGraphCreate(&other, 1));
}

EXAMPLE(memory_of_a_graph) {
    cudaStream_t stream = new_stream();
    int* memory = nullptr;
    const auto allocating = [&] {
        return captured(stream, [&] {
            cudaMallocAsync(&memory, sizeof *memory, stream);
            put<<<1, 1, 0, stream>>>(memory, 1);
        });
    };
    cudaGraph_t graph = allocating(), other = nullptr;
    cudaGraphExec_t ready = executable(graph), second = nullptr;
    cudaGraphNode_t node = nullptr;
    EXPECT_OK(cudaGraphLaunch(ready, stream));
    tell("a launch before it is freed", cudaGraphLaunch(ready, stream));
    EXPECT_OK(cudaFreeAsync(memory, stream));
    tell("a launch after it is freed", cudaGraphLaunch(ready, stream));
    EXPECT_OK(cudaDeviceSynchronize());
    tell("a second executable", cudaGraphInstantiateWithFlags(&second, graph, 0));
    tell("a clone", cudaGraphClone(&other, graph));
    tell("as a child", cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
    tell("destroying a node", cudaGraphDestroyNode(first_node(graph)));
    EXPECT_OK(cudaGraphExecDestroy(ready));
    tell("an executable after the first has gone",
         cudaGraphInstantiateWithFlags(&second, graph, 0));

    ready = executable(allocating(), cudaGraphInstantiateFlagAutoFreeOnLaunch);
    EXPECT_OK(cudaGraphLaunch(ready, stream));
    tell("a launch that frees it first", cudaGraphLaunch(ready, stream));

    allocating();
    other = new_graph();
    tell("a node that frees it", cudaGraphAddMemFreeNode(&node, other, nullptr, 0, memory));
    tell("a second such node", cudaGraphAddMemFreeNode(&node, other, nullptr, 0, memory));

    graph = allocating();
    ready = executable(graph);
    EXPECT_OK(cudaGraphLaunch(ready, stream));
    EXPECT_OK(cudaDeviceSynchronize());
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
    tell("such a node after the owner has gone",
         cudaGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, memory));
}

EXAMPLE(around_a_capture) {
    const Array<int> data(1);
    cudaStream_t stream = new_stream(), apart = new_stream(cudaStreamNonBlocking);
    cudaEvent_t start = new_event(), stop = new_event();
    cudaStreamCaptureStatus status{};
    float ms = 0;
    nothing<<<1, 1>>>();
    EXPECT_OK(cudaDeviceSynchronize());
    const auto during = [](const std::string& name, cudaStream_t origin, auto call) {
        tell("the capture survives", captured(origin, [&] { tell(name, call()); }) != nullptr);
    };
    during("asking about the default stream", stream,
           [&] { return cudaStreamIsCapturing(cudaStreamLegacy, &status); });
    during("asking it for details", stream,
           [&] { return cudaStreamGetCaptureInfo(cudaStreamLegacy, &status); });
    during("using it after a blocking stream joins", apart, [&] {
        cudaEventRecord(start, apart);
        cudaStreamWaitEvent(stream, start);
        return cudaMemsetAsync(data.data(), 0, sizeof(int), nullptr);
    });
    cudaGraphExec_t ready = executable(captured(stream, [&] {
        cudaEventRecord(start, stream);
        nothing<<<1, 1, 0, stream>>>();
        cudaEventRecord(stop, stream);
    }));
    cudaGraphLaunch(ready, stream);
    EXPECT_OK(cudaDeviceSynchronize());
    tell("the host waits for its event", cudaEventSynchronize(stop));
    tell("the host asks about it", cudaEventQuery(stop));
    tell("a stream waits for it", cudaStreamWaitEvent(stream, stop));
    tell("the time between two", cudaEventElapsedTime(&ms, start, stop));
    during("a later capture waits for it", stream,
           [&] { return cudaStreamWaitEvent(stream, stop); });
    during("launching a graph", stream, [&] { return cudaGraphLaunch(ready, stream); });
    EXPECT_OK(cudaEventRecord(stop, stream));
    tell("an external record with no capture",
         cudaEventRecordWithFlags(stop, stream, cudaEventRecordExternal));
    tell("an external wait with no capture",
         cudaStreamWaitEvent(stream, stop, cudaEventWaitExternal));
    tell("unknown flags for a record", cudaEventRecordWithFlags(stop, stream, 0x80));
    tell("flags for a callback",
         cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
    cudaLaunchAttributeValue value{};
    tell("a stream's domain",
         cudaStreamGetAttribute(stream, cudaLaunchAttributeMemSyncDomain, &value));
}
