// The runtime API for instantiating, updating and launching graphs.
#include "graph_runs.h"

#include "device.h"

#include "../call.h"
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

cudaGraphExec_t keep(CUgraphExec_st ready, unsigned long long flags) {
    ready.flags = flags;
    return *executables().insert(new CUgraphExec_st(std::move(ready))).first;
}

cudaGraphExecUpdateResult compare(const CUgraphExec_st& old, const CUgraphExec_st& fresh) {
    using Step = CUgraphExec_st::Step;
    if (!std::ranges::equal(old.steps, fresh.steps, {}, &Step::after, &Step::after)) {
        return cudaGraphExecUpdateErrorTopologyChanged;
    }
    const auto type = [](const Step& step) { return step.operation.type; };
    return std::ranges::equal(old.steps, fresh.steps, {}, type, type)
               ? cudaGraphExecUpdateSuccess
               : cudaGraphExecUpdateErrorNodeTypeChanged;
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
        created = keep(instantiate(graph), flags);
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long flags) {
    return api_call(THIS_CALL, [&] {
        cudaGraphExec_t& created = required(ready, "the place for the executable graph");
        created = keep(instantiate(graph), flags);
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
        const CUgraphExec_st fresh = instantiate(graph);
        required(outcome,
                 "the place for the outcome") = {compare(checked_executable(ready), fresh)};
        if (outcome->result != cudaGraphExecUpdateSuccess) {
            // The program learns of this from `outcome`, whatever it does with the result.
            gpulab_emulator_ignore_result(nullptr);
            refuse(cudaErrorGraphExecUpdateFailure, "invalid_argument",
                   "the graph differs from the instantiated one in more than its parameters",
                   "Instantiate it again.");
        }
        for (std::size_t i = 0; i < fresh.steps.size(); ++i) {
            ready->steps[i].operation = fresh.steps[i].operation;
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
    return api_call(THIS_CALL, [&] { step_of(ready, node).is_enabled = is_enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t ready, cudaGraphNode_t node,
                                    unsigned* is_enabled) {
    return api_call(THIS_CALL, [&] {
        required(is_enabled, "the place for the answer") = step_of(ready, node).is_enabled ? 1 : 0;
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
        if (is_captured(stream)) {
            return graph.launch(checked(stream));
        }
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
