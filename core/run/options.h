// What a run was asked to do.
#pragma once

#include "model/gpu.h"
#include "run/shards.h"

namespace gpulab::host {

struct RunOptions {
    std::vector<std::filesystem::path> sessions; // or else `lab`
    std::string lab;
    Overrides overrides;
    std::vector<std::string> plugin_paths;
    std::vector<std::string> compiler_flags; // for a solution: each is -DNAME or -DNAME=VALUE

    std::string device = "auto";
    bool needs_variants = true; // of the labs that came with gpulab
    std::vector<Need> assumptions;
    std::size_t expected_devices = 0;
    std::size_t jobs = 1;
    bool timing = true;
    std::string sanitizer; // such as "memcheck"
    bool profile = false;
    std::string gpu = default_gpu; // that the emulator estimates times for
    std::optional<std::chrono::milliseconds> verify_timeout;
    bool in_process = false;

    std::filesystem::path out; // empty for a new folder under results/
    std::optional<Shard> shard;
    bool resume = false;
    bool strict = false;
};

} // namespace gpulab::host
