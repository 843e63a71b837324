// The runtime API for instantiating, updating and launching graphs.
#include "graph_runs.h"

#include "device.h"

#include "../call.h"
#include "../capture.h"
#include "../launch.h"
#include "../streams.h"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <set>

using namespace gpulab::emulator;

namespace {

std::set<cudaGraphExec_t>& executables() {
    static auto* instance = new std::set<cudaGraphExec_t>;
    return *instance;
}

CUgraphExec_st& checked_executable(cudaGraphExec_t ready) {
    if (!executables().contains(ready)) {
        refuse(cudaErrorInvalidValue, "invalid_handle",
               "the executable graph was never made, or is already destroyed",
               "Get it from cudaGraphInstantiate, and check that this succeeded.");
    }
    return *ready;
}

using Step = CUgraphExec_st::Step;

cudaGraphExec_t make_executable(cudaGraph_t graph, unsigned long long flags) {
    CUgraphExec_st ready = instantiate(graph);
    ready.flags = flags;
    if (!ready.steps.empty() && std::ranges::any_of(executables(), [&](cudaGraphExec_t other) {
            return !other->steps.empty() && other->steps[0].node == ready.steps[0].node;
        })) {
        refuse_graph_with_memory(graph, "be instantiated twice at once");
    }
    return *executables().insert(new CUgraphExec_st(std::move(ready))).first;
}

// An update pairs the steps of two graphs in this order: those that nothing waits for, and then the
// dependencies of each.
std::vector<std::size_t> pairing_order(const std::vector<Step>& steps) {
    std::set<std::size_t> awaited;
    for (const Step& step : steps) {
        awaited.insert(step.after.begin(), step.after.end());
    }
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!awaited.contains(i)) {
            order.push_back(i);
        }
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const std::size_t earlier : steps[order[next]].after) {
            if (awaited.erase(earlier) != 0) {
                order.push_back(earlier);
            }
        }
    }
    return order;
}

cudaGraphExecUpdateResult compare(const Operation& old, const Operation& fresh) {
    if (old.type != fresh.type) {
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    }
    const auto is_cooperative = [](const Operation& operation) {
        const auto* launch = std::any_cast<Launch>(&operation.parameters);
        return launch != nullptr && launch->shape.is_cooperative;
    };
    if (is_cooperative(old) != is_cooperative(fresh)) {
        return cudaGraphExecUpdateErrorAttributesChanged;
    }
    const auto* before = std::any_cast<cudaMemsetParams>(&old.parameters);
    const auto* after = std::any_cast<cudaMemsetParams>(&fresh.parameters);
    return before != nullptr && after != nullptr && before->height != after->height
               ? cudaGraphExecUpdateErrorParametersChanged
               : cudaGraphExecUpdateSuccess;
}

// Changes nothing unless it succeeds.
cudaGraphExecUpdateResultInfo update(std::vector<Step>& steps, cudaGraph_t graph) {
    const std::vector<Step> fresh = instantiate(graph).steps;
    if (fresh.size() != steps.size()) {
        return {cudaGraphExecUpdateErrorTopologyChanged};
    }
    const std::vector<std::size_t> old_order = pairing_order(steps);
    std::vector<std::size_t> place(steps.size()); // of each fresh step among the old
    for (std::size_t count = 0; const std::size_t i : pairing_order(fresh)) {
        place[i] = old_order[count++];
    }
    for (std::size_t i = 0; i < fresh.size(); ++i) {
        const Step& old = steps[place[i]];
        const bool has_same_edges = std::ranges::equal(
            old.after, fresh[i].after, {}, {}, [&](std::size_t earlier) { return place[earlier]; });
        const cudaGraphExecUpdateResult result = has_same_edges
                                                     ? compare(old.operation, fresh[i].operation)
                                                     : cudaGraphExecUpdateErrorTopologyChanged;
        if (result != cudaGraphExecUpdateSuccess) {
            return {result, *std::ranges::find(graph->nodes, fresh[i].node, &CUgraphNode_st::id)};
        }
    }
    for (std::size_t i = 0; i < fresh.size(); ++i) {
        steps[place[i]].operation = fresh[i].operation;
    }
    return {cudaGraphExecUpdateSuccess};
}

Step& step_to_enable(cudaGraphExec_t ready, cudaGraphNode_t node) {
    Step& step = step_of(ready, node);
    if (step.operation.type > cudaGraphNodeTypeMemset) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "such a node is always enabled",
               "Pass the node of a kernel, a copy or a memset.");
    }
    return step;
}

void refuse_unfreed_memory(const CUgraphExec_st& graph) {
    const bool frees_first = (graph.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
    for (const Step& step : graph.steps) {
        if (!frees_first && step.operation.type == cudaGraphNodeTypeMemAlloc &&
            is_still_allocated(step.operation)) {
            refuse(cudaErrorInvalidValue, "invalid_argument",
                   "memory from its last launch is not freed",
                   "Free it first, or instantiate with cudaGraphInstantiateFlagAutoFreeOnLaunch.");
        }
    }
}

} // namespace

CUgraphExec_st::Step& gpulab::emulator::step_of(cudaGraphExec_t ready, cudaGraphNode_t node) {
    auto& steps = checked_executable(ready).steps;
    const auto step = std::ranges::find(steps, checked(node)->id, &CUgraphExec_st::Step::node);
    if (step == steps.end()) {
        refuse(cudaErrorInvalidValue, "invalid_argument",
               "the node was not in the graph that was instantiated",
               "Pass a node of that graph, and not of a clone.");
    }
    return *step;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph,
                                 unsigned long long flags) {
    return api_call(THIS_CALL, [&] {
        cudaGraphExec_t& created = required(ready, "the place for the executable graph");
        created = make_executable(graph, flags);
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long flags) {
    return api_call(THIS_CALL, [&] {
        cudaGraphExec_t& created = required(ready, "the place for the executable graph");
        created = make_executable(graph, flags);
    });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t ready, unsigned long long* flags) {
    return api_call(THIS_CALL, [&] {
        required(flags, "the place for the flags") = checked_executable(ready).flags;
    });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
    return api_call(THIS_CALL, [&] {
        cudaGraphExecUpdateResultInfo& found = required(outcome, "the place for the outcome");
        found = update(checked_executable(ready).steps, graph);
        if (found.result != cudaGraphExecUpdateSuccess) {
            // The program learns of this from `outcome`, whatever it does with the result.
            gpulab_emulator_ignore_result(nullptr);
            refuse(cudaErrorGraphExecUpdateFailure, "invalid_argument",
                   "the graph differs from the instantiated one in more than its parameters",
                   "Instantiate it again.");
        }
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    return api_call(THIS_CALL, [&] {
        executables().erase(&checked_executable(ready));
        if (ready->last_launch != nullptr) {
            destroy_event(ready->last_launch);
        }
        delete ready;
    });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t ready, cudaGraphNode_t node,
                                    unsigned is_enabled) {
    return api_call(THIS_CALL, [&] { step_to_enable(ready, node).is_enabled = is_enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t ready, cudaGraphNode_t node,
                                    unsigned* is_enabled) {
    return api_call(THIS_CALL, [&] {
        required(is_enabled, "the place for the answer") =
            step_to_enable(ready, node).is_enabled ? 1 : 0;
    });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t ready, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        checked_executable(ready);
        checked(stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        CUgraphExec_st& graph = checked_executable(ready);
        refuse_graph_launch(checked(stream));
        refuse_unfreed_memory(graph);
        // Its launches follow one another, whatever their streams.
        if (graph.last_launch != nullptr) {
            make_wait(stream, graph.last_launch);
        } else {
            graph.last_launch = create_event(0);
        }
        graph.launch(checked(stream));
        record_event(graph.last_launch, stream);
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    return api_call(THIS_CALL, [&] { check_device(device); });
}
