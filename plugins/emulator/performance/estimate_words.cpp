// Says what limits a launch, and what to try.
#include "estimate.h"

#include "../engine/debug_info.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace gpulab::emulator {
namespace {

struct Verdict {
    const char* limit;
    std::string reason;
    std::string advice;
};

Verdict verdict_on(Unit unit) {
    switch (unit) {
    case Unit::doubles:
        return {"arithmetic", "the units for doubles are busy",
                "Use floats where they are exact enough. Write 0.5f and expf, since 0.5 and exp "
                "make doubles."};
    case Unit::special:
        return {"arithmetic", "the units for divisions, roots and the like are busy",
                "Work such values out once, outside the loop. Multiply by a reciprocal, or divide "
                "by a constant."};
    case Unit::tensor:
        return {"tensor", "the tensor cores are busy",
                "That is their purpose. Only a narrower type, or fewer products, will help."};
    case Unit::l1:
        return {"l1", "the L1 cache is busy with requests",
                "Let neighbouring threads use neighbouring addresses, and keep what is used again "
                "in registers."};
    case Unit::shared:
        return {"shared", "shared memory is busy",
                "Pad rows against bank conflicts, and let each thread use what it loads several "
                "times."};
    case Unit::shared_atomics:
        return {"atomics", "atomics queue in shared memory",
                "Spread them over more addresses, or add up within a thread or a warp first."};
    case Unit::atomics:
        return {"atomics", "atomics queue in global memory",
                "Add up within each block first, and let one thread of it make the atomic."};
    case Unit::port:
    case Unit::l2:
        return {"l2", "the way to the L2 cache is busy",
                "Let each warp read and write whole sectors, and keep what a block uses again in "
                "shared memory."};
    case Unit::dram:
        return {"dram", "the GPU's memory delivers no more",
                "Only moving fewer bytes will help: use all of each sector, join kernels, or use a "
                "narrower type."};
    default:
        return {"arithmetic", "the multiprocessors are busy with instructions",
                "Do fewer for each result: move work out of loops, and give each thread several "
                "results."};
    }
}

Verdict verdict_of(const GpuFigures& gpu, const Estimate& estimate) {
    using enum Estimate::Bound;
    const Placement& placement = estimate.placement;
    if (estimate.bound == launch) {
        return {"launch", "starting the kernel takes longer than its work",
                "Give one launch more to do."};
    }
    if (estimate.bound == block_starts) {
        return {"launch",
                fmt::format("starting its {:.0f} blocks takes longer than their work",
                            placement.blocks),
                "Use larger blocks, or give each thread several items."};
    }
    if (estimate.bound == imbalance) {
        return {"imbalance", "its slowest block goes on long after the others",
                "Give the blocks equal shares of the work, or cut it into smaller ones."};
    }
    Verdict verdict =
        estimate.bound == unit
            ? verdict_on(estimate.unit)
            : Verdict{"latency", "its warps wait for results, and no others can run meanwhile",
                      "Let each thread start several loads before it uses one, or load float4."};
    const double places = gpu.resident_threads / hardware::warp_size;
    const double occupancy = placement.resident * placement.warps / places;
    const bool is_for_all = estimate.unit >= Unit::l2 && estimate.bound == unit;
    if (!is_for_all && placement.blocks < 0.6 * gpu.multiprocessors) {
        verdict.reason +=
            fmt::format(". The grid is too small: it uses {:.0f} of {} multiprocessors",
                        placement.blocks, gpu.multiprocessors);
        verdict.advice = "Cut the work into more blocks.";
    } else if (estimate.bound == latency &&
               placement.blocks < 0.5 * gpu.multiprocessors * placement.resident) {
        verdict.reason +=
            fmt::format(". The grid is too small: it fills {:.0f}% of the places for threads",
                        100 * placement.blocks * placement.warps / places / gpu.multiprocessors);
        verdict.advice = "Launch more threads. Or let each start several loads before it uses one.";
    } else if (estimate.bound == latency && occupancy <= 0.5) {
        verdict.reason += fmt::format(". The occupancy is only {:.0f}%{}{}", 100 * occupancy,
                                      *placement.resident_limit != 0 ? ", because " : "",
                                      placement.resident_limit);
        verdict.advice =
            "Make room for more warps. Or let each thread start several loads before it uses one.";
    }
    if (!is_for_all && estimate.active_lanes < 0.6) {
        verdict.reason +=
            fmt::format(". Only {:.0f}% of a warp's lanes are active", 100 * estimate.active_lanes);
        verdict.advice += " Let the threads of a warp take the same branches.";
    }
    if (estimate.lacks_inputs) {
        verdict.reason += ". It ran without the results of a launch that was left out, which may "
                          "have changed its work";
    }
    return verdict;
}

} // namespace

nlohmann::json estimate_json(const GpuFigures& gpu, const Estimate& estimate) {
    const auto [limit, reason, advice] = verdict_of(gpu, estimate);
    nlohmann::json lines = nlohmann::json::array();
    for (const auto& [place, share] : estimate.lines) {
        const DebugLine line{place.file, place.line};
        lines.push_back(
            {{"file", line.file()}, {"line", place.line}, {"text", line.text()}, {"share", share}});
    }
    return {{"gpu", gpu.name},
            {"microseconds", std::round(estimate.ns) / 1000},
            {"limited_by", limit},
            {"reason", reason},
            {"advice", advice},
            {"lines", lines},
            {"is_sampled", estimate.is_sampled},
            {"registers", static_cast<int>(estimate.placement.registers)},
            {"flops", std::round(estimate.flops)},
            {"dram_bytes", std::round(estimate.dram_bytes)}};
}

} // namespace gpulab::emulator
