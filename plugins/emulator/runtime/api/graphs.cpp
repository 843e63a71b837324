// The runtime API for a graph's structure.
#include "device.h"

#include "../call.h"
#include "../graph.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

using namespace gpulab::emulator;

namespace {

// With no list, only the count is given. A list that is too long is filled up with null.
void hand_out(const Nodes& found, cudaGraphNode_t* list, std::size_t* count) {
    const std::size_t room = required(count, "the place for the count");
    for (std::size_t i = 0; list != nullptr && i < room; ++i) {
        list[i] = i < found.size() ? found[i] : nullptr;
    }
    *count = list == nullptr ? found.size() : std::min(room, found.size());
}

// All edges are of the plain kind.
void hand_out_edges(cudaGraphEdgeData* edges, std::size_t count) {
    std::fill_n(edges, edges != nullptr ? count : 0, cudaGraphEdgeData{});
}

template <class Test>
Nodes nodes_of(cudaGraph_t graph, Test test) {
    Nodes found;
    std::ranges::copy_if(checked(graph)->nodes, std::back_inserter(found), test);
    return found;
}

bool depends(cudaGraphNode_t node, cudaGraphNode_t earlier) {
    return std::ranges::count(node->after, earlier) != 0;
}

cudaGraph_t clone_of(cudaGraph_t graph) {
    std::map<cudaGraphNode_t, cudaGraphNode_t> twins;
    cudaGraph_t clone = create_graph();
    for (cudaGraphNode_t node : graph->nodes) {
        twins[node] = add_node(clone, node->after, node->operation);
        twins[node]->cloned_from = node->id;
    }
    for (cudaGraphNode_t node : clone->nodes) {
        for (cudaGraphNode_t& earlier : node->after) {
            earlier = twins[earlier];
        }
    }
    return clone;
}

// A name is a function's, or made from a kernel's, and so needs no escapes.
void write_dot(cudaGraph_t graph, const char* path) {
    std::ofstream file(path);
    file << "digraph {\n";
    for (cudaGraphNode_t node : graph->nodes) {
        file << fmt::format("    {} [label=\"{}\"];\n", node->id, node->operation.name);
        for (cudaGraphNode_t earlier : node->after) {
            file << fmt::format("    {} -> {};\n", earlier->id, node->id);
        }
    }
    if (!(file << "}\n" << std::flush)) {
        refuse(cudaErrorOperatingSystem, "invalid_argument",
               fmt::format("it cannot write {}", path),
               "Name a file in a folder that exists and that you may write to.");
    }
}

} // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, 0);
        cudaGraph_t& created = required(graph, "the place for the graph");
        created = create_graph();
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return api_call(THIS_CALL, [&] {
        cudaGraph_t& created = required(clone, "the place for the clone");
        refuse_graph_with_memory(graph, "be cloned");
        created = clone_of(graph);
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return api_call(THIS_CALL, [&] { destroy_graph(graph); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return api_call(THIS_CALL, [&] {
        refuse_graph_with_memory(checked(node)->graph, "lose a node");
        destroy_node(node);
    });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                     size_t count) {
    return api_call(THIS_CALL, [&] {
        checked(graph, from, count);
        checked(graph, to, count);
        for (std::size_t i = 0; i < count; ++i) {
            if (from[i] == to[i] || depends(to[i], from[i])) {
                refuse(cudaErrorInvalidValue, "invalid_argument",
                       from[i] == to[i] ? "a node would wait for itself"
                                        : "the graph already has this dependency",
                       "Add each dependency once, between two different nodes.");
            }
            to[i]->after.push_back(from[i]);
        }
    });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
    return api_call(THIS_CALL, [&] {
        checked(graph, from, count);
        checked(graph, to, count);
        for (std::size_t i = 0; i < count; ++i) {
            if (std::erase(to[i]->after, from[i]) == 0) {
                refuse(cudaErrorInvalidValue, "invalid_argument",
                       "the graph has no such dependency",
                       "The node that runs first goes in the first list.");
            }
        }
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return api_call(THIS_CALL, [&] { hand_out(checked(graph)->nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return api_call(THIS_CALL, [&] {
        hand_out(nodes_of(graph, [](cudaGraphNode_t node) { return node->after.empty(); }), nodes,
                 count);
    });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edges, size_t* count) {
    return api_call(THIS_CALL, [&] {
        Nodes starts;
        Nodes ends;
        for (cudaGraphNode_t node : checked(graph)->nodes) {
            starts.insert(starts.end(), node->after.begin(), node->after.end());
            ends.resize(starts.size(), node);
        }
        std::size_t room = required(count, "the place for the count");
        hand_out(starts, from, &room);
        hand_out(ends, to, count);
        hand_out_edges(edges, *count);
    });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* edges, size_t* count) {
    return api_call(THIS_CALL, [&] {
        hand_out(checked(node)->after, nodes, count);
        hand_out_edges(edges, *count);
    });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* edges, size_t* count) {
    return api_call(THIS_CALL, [&] {
        hand_out(nodes_of(checked(node)->graph,
                          [&](cudaGraphNode_t other) { return depends(other, node); }),
                 nodes, count);
        hand_out_edges(edges, *count);
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return api_call(THIS_CALL, [&] {
        required(type, "the place for the type") = checked(node)->operation.type;
    });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t node,
                                     cudaGraph_t clone) {
    return api_call(THIS_CALL, [&] {
        const std::uint64_t id = checked(node)->id;
        const Nodes twins =
            nodes_of(clone, [&](cudaGraphNode_t other) { return other->cloned_from == id; });
        if (twins.empty()) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "the clone has no copy of the node",
                   "Pass a node that its graph had when it was cloned.");
        }
        required(found, "the place for the node") = twins.front();
    });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
    return api_call(THIS_CALL, [&] { write_dot(checked(graph), &required(path, "the path")); });
}
