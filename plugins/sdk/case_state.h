// All that a Case owns while it runs.
#pragma once

#include "solver.h"

#include <cstdio>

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

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

struct DataCopy {
    std::string path;  // in the lab's folder
    std::string alias; // by which the lab reads it
    OpenFile file;
};

struct CaseState {
    const Definition& lab;
    const Variant& variant;
    const Request& request;
    const gpulab_host& host;
    Reply& reply;
    Solver& solver;
    std::string reuse_key;
    const LabFile* files;
    std::vector<DataCopy>& data_files;
    std::vector<Input> inputs;
    std::vector<Output> outputs;
    std::uint64_t random_streams = 0;
};

} // namespace gpulab::detail
