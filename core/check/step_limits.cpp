#include "check/step_limits.h"

#include "check/cache.h"

namespace gpulab::host {

std::uint64_t StepLimits::of(const Case& one, const Device& emulator, const Catalog& catalog) {
    const std::lock_guard lock(mutex_);
    const std::pair key(one.id, one.seed);
    if (!known_.contains(key)) {
        const TemporaryFolder artifacts = scratch_folder();
        const CaseOutcome variant =
            DeviceWorker(emulator, catalog)
                .run(one, {.out = artifacts.path(), .step_limit = steps_in(std::chrono::hours(1))});
        known_[key] = for_any_case + times_the_variant * variant.steps;
    }
    return known_[key];
}

} // namespace gpulab::host
