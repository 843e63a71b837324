#pragma once

#include "../graph.h"

namespace gpulab::emulator {

// In a call of the runtime API: the step that was made from this node.
CUgraphExec_st::Step& step_of(cudaGraphExec_t ready, cudaGraphNode_t node);

} // namespace gpulab::emulator
