#include "estimator.h"

#include "../engine/settings.h"

#include <nlohmann/json.hpp>

namespace gpulab::emulator {

void Estimator::choose_gpu(const nlohmann::json& figures) {
    gpu_.name = figures.at("name");
    for (const auto& [name, member] : gpu_figures) {
        gpu_.*member = figures.at(name);
    }
}

void Estimator::on(const RunStarts& /*event*/) {
    has_sampled_ = false;
    steps_ = 0;
    by_shape_.clear();
    kernels_.clear();
}

// In a long run, a launch gets the estimate of the last one with its shape. A lab's case is timed
// as a whole, so its kernels leave their data in the cache for each other.
bool Estimator::start(const Launch& launch) {
    constexpr std::uint64_t samples_in_a_run = 8;
    const Program& program = *launch.kernel->optimised;
    const std::uint64_t blocks = launch.shape.blocks.volume();
    const auto [entry, is_new] = by_shape_.try_emplace(
        {&program, blocks, launch.shape.threads.volume(), launch.shape.shared_bytes});
    launch_ = &launch;
    estimate_ = &entry->second;
    if (!is_new && steps_ > samples_in_a_run * settings.estimate_steps &&
        settings.longest_launch == Settings().longest_launch) {
        return false;
    }
    placement_ = place_on(gpu_, launch);
    const double resident =
        std::min(placement_.resident, std::ceil(placement_.blocks / gpu_.multiprocessors));
    constexpr double beyond_shared =
        28 << 10; // what the L1 cache has, if shared memory takes all it may
    caches_.start_launch((gpu_.shared_bytes + beyond_shared - resident * placement_.shared_bytes) /
                             (resident * placement_.warps),
                         std::min(placement_.blocks, gpu_.multiprocessors * resident) *
                             placement_.warps,
                         settings.in_case && !kernels_.empty());
    blocks_.start(program, static_cast<std::uint64_t>(gpu_.multiprocessors * placement_.resident));
    return true;
}

std::uint64_t Estimator::end_sample(std::uint64_t steps) {
    timed_ = blocks_.finish();
    sample_steps_ = steps;
    steps_ += steps;
    return steps > most_timed_steps
               ? 0
               : static_cast<std::uint64_t>(
                     static_cast<double>(steps * launch_->shape.blocks.volume()) /
                     std::max(timed_->blocks, 1.0));
}

// A sample that was cut short within a block is scaled by its steps.
const Estimate& Estimator::end(std::uint64_t real_steps) {
    if (const std::optional<TimedBlocks> timed = std::exchange(timed_, {});
        timed && timed->blocks > 0) {
        const double scale =
            sample_steps_ > most_timed_steps
                ? static_cast<double>(real_steps) / static_cast<double>(sample_steps_)
                : static_cast<double>(launch_->shape.blocks.volume()) / timed->blocks;
        *estimate_ = estimate_of(gpu_, *launch_->kernel->optimised, placement_, *timed, caches_,
                                 std::max(scale, 1.0));
    }
    estimate_->lacks_inputs = coverage.launches_left_out > (real_steps == 0 ? 1 : 0);
    OfKernel& kernel = kernels_[launch_->kernel->name];
    kernel.ns += estimate_->ns;
    kernel.longest = estimate_->ns > kernel.longest.ns ? *estimate_ : kernel.longest;
    has_sampled_ |= estimate_->is_sampled;
    return *estimate_;
}

const Estimate* Estimator::main_estimate() const {
    const auto found =
        std::ranges::max_element(kernels_, {}, [](const auto& kernel) { return kernel.second.ns; });
    return found == kernels_.end() ? nullptr : &found->second.longest;
}

} // namespace gpulab::emulator
