// A launch's time on a GPU, from those of its blocks, and what limits it.
#pragma once

#include "block_times.h"

#include <nlohmann/json_fwd.hpp>

namespace gpulab::emulator {

// How a launch would fill the GPU.
struct Placement {
    double blocks;
    double warps;        // of a block
    double registers;    // of a thread
    double shared_bytes; // of a block
    double resident;     // blocks that a multiprocessor can hold
    const char* resident_limit;
};

Placement place_on(const GpuFigures& gpu, const Launch& launch);

struct Estimate {
    enum class Bound { unit, launch, block_starts, latency, imbalance };

    double ns = 0;
    Bound bound = Bound::launch;
    Unit unit = Unit::stall;
    Placement placement{};
    double active_lanes = 1; // their share
    double flops = 0;
    double dram_bytes = 0;
    bool is_sampled = false;
    bool lacks_inputs = false;                     // a launch before it was left out
    std::vector<std::pair<Place, double>> lines{}; // those that cost most, with their shares
};

// The launch does `scale` times the work that was timed.
Estimate estimate_of(const GpuFigures& gpu, const Program& program, const Placement& placement,
                     const TimedBlocks& timed, const Caches& caches, double scale);

// In estimate_words.cpp. docs/profiler.md describes it.
nlohmann::json estimate_json(const GpuFigures& gpu, const Estimate& estimate);

} // namespace gpulab::emulator
