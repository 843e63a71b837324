// The runtime API for what a graph's nodes do.
#include "allocation.h"
#include "graph_runs.h"
#include "kernels.h"

#include "../array.h"
#include "../call.h"
#include "../capture.h"
#include "../launch.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <set>

using namespace gpulab::emulator;

namespace {

void submit_described(cudaStream_t stream, const cudaKernelNodeParams& launch) {
    submit_kernel(stream, launch);
}

void submit_described(cudaStream_t stream, const cudaMemcpy3DParms& parameters) {
    copy(parameters, stream);
}

void submit_described(cudaStream_t stream, const cudaMemsetParams& parameters) {
    const auto [memory, pitch, value, value_bytes, width, height] = parameters;
    if (value_bytes != 1 && value_bytes != 2 && value_bytes != 4) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               fmt::format("an element has {} bytes", value_bytes),
               "Set elementSize to 1, 2 or 4.");
    }
    fill({memory, height > 1 ? pitch : 0}, static_cast<int>(value), {width * value_bytes, height},
         stream, value_bytes);
}

void submit_described(cudaStream_t stream, const cudaHostNodeParams& callback) {
    submit_callback(stream, callback);
}

// A node gives back the description that it got. That of a launch points at the caller's arguments,
// so the launch itself is kept.
template <class Parameters>
Operation described(const Parameters* parameters) {
    const Parameters& given = required(parameters, "the description");
    Operation operation =
        operation_of([&](cudaStream_t stream) { submit_described(stream, given); });
    if (operation.type != cudaGraphNodeTypeKernel) {
        operation.parameters = given;
    }
    return operation;
}

Operation copy_operation(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) {
    if (bytes == 0) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "the size is 0",
               "Add an empty node in its place.");
    }
    return operation_of(
        [&](cudaStream_t stream) { copy({to}, {from}, {bytes}, direction, stream); });
}

void add(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after, std::size_t count,
         Operation operation) {
    cudaGraphNode_t& added = required(node, "the place for the node");
    Nodes earlier = checked(graph, after, count);
    if (std::set(earlier.begin(), earlier.end()).size() != count) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "a dependency is named twice",
               "Name each node once.");
    }
    added = add_node(graph, std::move(earlier), std::move(operation));
}

[[noreturn]] void refuse_type() {
    refuse(cudaErrorInvalidValue, "invalid_argument", "the node is of another type",
           "Ask cudaGraphNodeGetType, and use the call for that type.");
}

void replace(Operation& old, Operation operation) {
    if (old.type != operation.type) {
        refuse_type();
    }
    old = std::move(operation);
}

void replace_launch(Operation& old, const cudaKernelNodeParams* parameters) {
    replace(old, operation_of([&](cudaStream_t stream) {
                submit_kernel(stream, required(parameters, "the description"),
                              std::any_cast<Launch>(&old.parameters));
            }));
}

template <class Parameters>
const Parameters& parameters_of(cudaGraphNode_t node) {
    const auto* parameters = std::any_cast<Parameters>(&checked(node)->operation.parameters);
    if (parameters == nullptr) {
        refuse_type();
    }
    return *parameters;
}

cudaKernelNodeParams description_of(const Launch& launch) {
    const Extent blocks = launch.shape.blocks;
    const Extent threads = launch.shape.threads;
    return {const_cast<void*>(launch.kernel->function),
            {blocks.x, blocks.y, blocks.z},
            {threads.x, threads.y, threads.z},
            static_cast<unsigned>(launch.shape.shared_bytes),
            const_cast<void**>(launch.arguments.addresses()),
            nullptr};
}

} // namespace

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, described(parameters)); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return api_call(THIS_CALL, [&] {
        required(parameters, "the place for the description") =
            description_of(parameters_of<Launch>(node));
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
    return api_call(THIS_CALL, [&] { replace_launch(checked(node)->operation, parameters); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
    return api_call(THIS_CALL, [&] { replace_launch(step_of(ready, node).operation, parameters); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, described(parameters)); });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
    return api_call(THIS_CALL, [&] {
        required(parameters, "the place for the description") =
            parameters_of<cudaMemcpy3DParms>(node);
    });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const cudaMemcpy3DParms* parameters) {
    return api_call(THIS_CALL, [&] { replace(checked(node)->operation, described(parameters)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
    return api_call(THIS_CALL,
                    [&] { replace(step_of(ready, node).operation, described(parameters)); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, described(parameters)); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
    return api_call(THIS_CALL, [&] {
        required(parameters, "the place for the description") =
            parameters_of<cudaMemsetParams>(node);
    });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
    return api_call(THIS_CALL, [&] { replace(checked(node)->operation, described(parameters)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
    return api_call(THIS_CALL,
                    [&] { replace(step_of(ready, node).operation, described(parameters)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, described(parameters)); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
    return api_call(THIS_CALL, [&] {
        required(parameters, "the place for the description") =
            parameters_of<cudaHostNodeParams>(node);
    });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
    return api_call(THIS_CALL, [&] { replace(checked(node)->operation, described(parameters)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
    return api_call(THIS_CALL,
                    [&] { replace(step_of(ready, node).operation, described(parameters)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        add(node, graph, after, count, copy_operation(to, from, bytes, direction));
    });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        replace(checked(node)->operation, copy_operation(to, from, bytes, direction));
    });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t ready, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        replace(step_of(ready, node).operation, copy_operation(to, from, bytes, direction));
    });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const void* symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        add(node, graph, after, count, operation_of([&](cudaStream_t stream) {
                copy_to_symbol(symbol, from, bytes, offset, direction, stream);
            }));
    });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const void* symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind direction) {
    return api_call(THIS_CALL, [&] {
        add(node, graph, after, count, operation_of([&](cudaStream_t stream) {
                copy_from_symbol(to, symbol, bytes, offset, direction, stream);
            }));
    });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, {}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
    return api_call(THIS_CALL, [&] {
        refuse_graph_with_memory(child, "be a child graph");
        add(node, graph, after, count,
            {cudaGraphNodeTypeGraph, "a child graph",
             [ready = instantiate(child)](cudaStream_t stream) { ready.launch(stream); }});
    });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, recording_of(event)); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, waiting_for(event)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* allocation) {
    return api_call(THIS_CALL, [&] {
        cudaMemAllocNodeParams& given = required(allocation, "the description");
        if (given.bytesize == 0) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the size is 0", "Set bytesize.");
        }
        allocate_into(&given.dptr, given.bytesize, Use::device);
        add(node, graph, after, count, allocation_of(given.dptr));
    });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* memory) {
    return api_call(THIS_CALL, [&] { add(node, graph, after, count, freeing_of(memory)); });
}
