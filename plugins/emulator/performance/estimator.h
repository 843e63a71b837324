// Estimates each launch of a run, from a dry run of some of its blocks.
#pragma once

#include "estimate.h"

#include "../runtime/events.h"

namespace gpulab::emulator {

class Estimator {
public:
    const GpuFigures& gpu() const { return gpu_; }
    void choose_gpu(const nlohmann::json& figures);

    void on(const RunStarts& event);

    // See engine/events.h.
    bool start(const Launch& launch);
    BlockTimes& blocks() { return blocks_; }
    std::uint64_t end_sample(std::uint64_t steps);
    const Estimate& end(std::uint64_t real_steps);

    // Of the kernel whose launches take longest in all, its longest. Null if none ran.
    const Estimate* main_estimate() const;
    bool has_sampled() const { return has_sampled_; }

private:
    struct OfKernel {
        double ns = 0;
        Estimate longest;
    };
    using Key = std::tuple<const Program*, std::uint64_t, std::uint64_t, std::uint64_t>;

    GpuFigures gpu_;
    Caches caches_{gpu_};
    BlockTimes blocks_{gpu_, caches_};
    bool has_sampled_ = false;
    std::uint64_t steps_ = 0; // of all samples
    std::map<Key, Estimate> by_shape_;
    std::map<std::string, OfKernel> kernels_;

    // Of the running launch:
    const Launch* launch_ = nullptr;
    Estimate* estimate_ = nullptr;
    Placement placement_{};
    std::optional<TimedBlocks> timed_;
    std::uint64_t sample_steps_ = 0;
};

} // namespace gpulab::emulator
