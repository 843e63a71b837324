// Graphs: work that is kept to be launched later.
#pragma once

#include "streams.h"

#include <memory>
#include <span>
#include <vector>

namespace gpulab::emulator {

// What a node does when its graph is launched into a stream.
struct Operation {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    const char* name = "nothing";
    std::function<void(cudaStream_t)> run = [](cudaStream_t) {};
    std::any parameters{};
};

using Nodes = std::vector<cudaGraphNode_t>;

} // namespace gpulab::emulator

struct CUgraphNode_st {
    cudaGraph_t graph;
    gpulab::emulator::Operation operation;
    gpulab::emulator::Nodes after;
    std::uint64_t id; // never used again, as an address may be
    std::uint64_t cloned_from = 0;
};

struct CUgraph_st {
    gpulab::emulator::Nodes nodes;
};

// A copy of a graph, in an order in which it can run.
struct CUgraphExec_st {
    struct Step {
        std::uint64_t node;
        gpulab::emulator::Operation operation;
        std::vector<std::size_t> after; // earlier steps
        bool is_enabled = true;
    };
    std::vector<Step> steps;
    unsigned long long flags = 0;
    cudaEvent_t last_launch = nullptr; // recorded at its end

    void launch(cudaStream_t stream) const;
};

namespace gpulab::emulator {

// All of these are for a call of the runtime API, and refuse what a GPU would.
cudaGraph_t checked(cudaGraph_t graph);
cudaGraphNode_t checked(cudaGraphNode_t node);
// The nodes must be the graph's.
Nodes checked(cudaGraph_t graph, const cudaGraphNode_t* nodes, std::size_t count);

cudaGraph_t create_graph();
void destroy_graph(cudaGraph_t graph);
cudaGraphNode_t add_node(cudaGraph_t graph, Nodes after, Operation operation);
void destroy_node(cudaGraphNode_t node);

// Each node comes after those that it depends on.
Nodes running_order(cudaGraph_t graph);
CUgraphExec_st instantiate(cudaGraph_t graph);

Operation recording_of(cudaEvent_t event);
Operation waiting_for(cudaEvent_t event);

// Memory that a graph allocates has one address for all launches, so it stays until the graph goes.
Operation allocation_of(void* memory);
Operation freeing_of(void* memory);
bool is_still_allocated(const Operation& allocation);
// `use` continues the sentence "such a graph cannot ...".
void refuse_graph_with_memory(cudaGraph_t graph, const char* use);
// Does what cudaFree does to such memory. False for any other.
bool free_graph_memory(void* memory);

} // namespace gpulab::emulator
