// All that a Case owns while it runs.
#pragma once

#include "solver.h"

namespace gpulab::detail {

// Ends a case as `failed`.
struct WrongAnswer : std::runtime_error {
    explicit WrongAnswer(std::vector<Finding> errors);

    std::vector<Finding> findings;
};

struct Input {
    Allocation memory;
    std::uint64_t digest;
};

struct Output {
    Allocation memory;
    std::uint64_t item_bytes;
};

struct CaseState {
    const Definition& lab;
    const Variant& variant;
    const Request& request;
    const gpulab_host& host;
    Reply& reply;
    Solver& solver;
    std::string reuse_key;
    std::vector<Input> inputs;
    std::vector<Output> outputs;
};

} // namespace gpulab::detail
