#include "graph.h"

#include "call.h"
#include "memory.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace gpulab::emulator {
namespace {

struct GraphMemory;

struct Graphs {
    std::set<cudaGraph_t> graphs;
    std::set<cudaGraphNode_t> nodes;
    std::uint64_t last_id = 0;
    std::map<void*, std::weak_ptr<GraphMemory>> memory;
};

Graphs& all() {
    static auto* instance = new Graphs;
    return *instance;
}

struct GraphMemory {
    void* data;
    std::shared_ptr<GraphMemory> while_allocated; // itself, so that it outlasts its graph

    explicit GraphMemory(void* memory) : data(memory) {}
    GraphMemory(const GraphMemory&) = delete;
    GraphMemory& operator=(const GraphMemory&) = delete;

    ~GraphMemory() {
        all().memory.erase(data);
        const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(data));
        if (buffer && !buffer->freed_at) {
            release(*buffer, Call::current().place);
        }
    }
};

std::shared_ptr<GraphMemory> graph_memory_at(void* memory) {
    const auto found = all().memory.find(memory);
    return found == all().memory.end() ? nullptr : found->second.lock();
}

} // namespace

cudaGraph_t checked(cudaGraph_t graph) {
    if (!all().graphs.contains(graph)) {
        refuse(
            cudaErrorInvalidValue, "invalid_handle",
            "the graph was never created, or is already destroyed",
            "Get it from cudaGraphCreate or cudaStreamEndCapture, and check that this succeeded.");
    }
    return graph;
}

cudaGraphNode_t checked(cudaGraphNode_t node) {
    if (!all().nodes.contains(node)) {
        refuse(cudaErrorInvalidValue, "invalid_handle",
               "a node was never added, or is already destroyed",
               "Add a node before others name it, and keep its graph until its last use.");
    }
    return node;
}

Nodes checked(cudaGraph_t graph, const cudaGraphNode_t* nodes, std::size_t count) {
    checked(graph);
    if (count != 0) {
        required(nodes, "the list of nodes");
    }
    for (cudaGraphNode_t node : std::span(nodes, count)) {
        if (checked(node)->graph != graph) {
            refuse(cudaErrorInvalidValue, "invalid_argument", "a node belongs to another graph",
                   "Name only nodes of the same graph.");
        }
    }
    return {nodes, nodes + count};
}

cudaGraph_t create_graph() {
    return *all().graphs.insert(new CUgraph_st).first;
}

void destroy_graph(cudaGraph_t graph) {
    for (cudaGraphNode_t node : checked(graph)->nodes) {
        all().nodes.erase(node);
        delete node;
    }
    all().graphs.erase(graph);
    delete graph;
}

cudaGraphNode_t add_node(cudaGraph_t graph, Nodes after, Operation operation) {
    const auto frees_the_same = [&](cudaGraphNode_t other) {
        return other->operation.type == cudaGraphNodeTypeMemFree &&
               std::any_cast<void*>(other->operation.parameters) ==
                   std::any_cast<void*>(operation.parameters);
    };
    if (operation.type == cudaGraphNodeTypeMemFree &&
        std::ranges::any_of(graph->nodes, frees_the_same)) {
        refuse(cudaErrorInvalidValue, "bad_free", "the graph already frees this memory",
               "Free it once.");
    }
    auto* node = new CUgraphNode_st{graph, std::move(operation), std::move(after), ++all().last_id};
    all().nodes.insert(node);
    return graph->nodes.emplace_back(node);
}

void destroy_node(cudaGraphNode_t node) {
    std::erase(checked(node)->graph->nodes, node);
    for (cudaGraphNode_t other : node->graph->nodes) {
        std::erase(other->after, node);
    }
    all().nodes.erase(node);
    delete node;
}

// Of the nodes that could come next, the oldest does.
Nodes running_order(cudaGraph_t graph) {
    std::map<cudaGraphNode_t, std::size_t> missing;
    std::map<cudaGraphNode_t, Nodes> followers;
    std::map<std::uint64_t, cudaGraphNode_t> ready;
    for (cudaGraphNode_t node : checked(graph)->nodes) {
        missing[node] = node->after.size();
        for (cudaGraphNode_t earlier : node->after) {
            followers[earlier].push_back(node);
        }
        if (node->after.empty()) {
            ready[node->id] = node;
        }
    }
    Nodes order;
    while (!ready.empty()) {
        order.push_back(ready.extract(ready.begin()).mapped());
        for (cudaGraphNode_t node : followers[order.back()]) {
            if (--missing[node] == 0) {
                ready[node->id] = node;
            }
        }
    }
    if (order.size() != graph->nodes.size()) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the graph's nodes wait for each other in a circle",
               "Remove one of the dependencies. To repeat work, launch the graph several times.");
    }
    return order;
}

CUgraphExec_st instantiate(cudaGraph_t graph) {
    CUgraphExec_st ready;
    std::map<cudaGraphNode_t, std::size_t> step_of;
    for (cudaGraphNode_t node : running_order(graph)) {
        step_of[node] = ready.steps.size();
        ready.steps.push_back({node->id, node->operation});
        for (cudaGraphNode_t earlier : node->after) {
            ready.steps.back().after.push_back(step_of[earlier]);
        }
    }
    return ready;
}

Operation recording_of(cudaEvent_t event) {
    return {cudaGraphNodeTypeEventRecord, "cudaEventRecord",
            [kept = checked(event)](cudaStream_t stream) { record_event(kept, stream); }};
}

Operation waiting_for(cudaEvent_t event) {
    return {cudaGraphNodeTypeWaitEvent, "cudaStreamWaitEvent",
            [kept = checked(event)](cudaStream_t stream) { make_wait(stream, kept); }};
}

Operation allocation_of(void* memory) {
    const auto held = std::make_shared<GraphMemory>(memory);
    all().memory[memory] = held;
    return {cudaGraphNodeTypeMemAlloc, "cudaMallocAsync",
            [held](cudaStream_t) { held->while_allocated = held; }, memory};
}

Operation freeing_of(void* memory) {
    const std::shared_ptr<GraphMemory> held = graph_memory_at(memory);
    if (held == nullptr) {
        refuse(cudaErrorInvalidValue, "bad_free",
               "a graph can free only memory that a graph allocates",
               "Free it outside the graph, or allocate it inside.");
    }
    return {cudaGraphNodeTypeMemFree, "cudaFreeAsync",
            [held](cudaStream_t) { held->while_allocated = nullptr; }, memory};
}

void refuse_graph_with_memory(cudaGraph_t graph, const char* use) {
    if (std::ranges::any_of(checked(graph)->nodes, [](cudaGraphNode_t node) {
            return node->operation.type == cudaGraphNodeTypeMemAlloc ||
                   node->operation.type == cudaGraphNodeTypeMemFree;
        })) {
        refuse(cudaErrorNotSupported, "invalid_argument",
               fmt::format("a graph that allocates or frees memory cannot {}", use),
               "Allocate the memory outside the graph.");
    }
}

bool is_still_allocated(const Operation& allocation) {
    return graph_memory_at(std::any_cast<void*>(allocation.parameters))->while_allocated != nullptr;
}

bool free_graph_memory(void* memory) {
    const std::shared_ptr<GraphMemory> held = graph_memory_at(memory);
    if (held != nullptr && std::exchange(held->while_allocated, nullptr) == nullptr) {
        refuse(cudaErrorInvalidValue, "bad_free",
               "the memory is a graph's, and is not allocated now",
               "Free it once after each launch of the graph that allocates it.");
    }
    return held != nullptr;
}

} // namespace gpulab::emulator

void CUgraphExec_st::launch(cudaStream_t stream) const {
    for (const Step& step : steps) {
        if (step.is_enabled) {
            step.operation.run(stream);
            if (step.operation.type == cudaGraphNodeTypeHost) { // as in submit_callback
                wait_for(stream);
            }
        }
    }
}
