// Runs a case only to estimate its time.
#pragma once

#include "worker/client.h"

namespace gpulab::host {

// The emulated device has the GPU's size for this, so that a grid which is sized by the device is
// as it would be there. The result has an estimate unless it has failed. If the case is too large
// to run in a few seconds, its status is skipped. What the lab writes goes to `folder`.
template <class Worker>
CaseResult estimate_case(Worker& worker, const Case& one, const GpuFigures& gpu,
                         const std::filesystem::path& folder, bool with_counts = false) {
    constexpr std::uint64_t longest_launch = 100'000'000;
    CaseResult result = worker
                            .run(one, {.out = folder,
                                       .step_limit = 20 * longest_launch,
                                       .profile = with_counts,
                                       .unchecked = true,
                                       .gpu = &gpu,
                                       .at_size_of_gpu = true,
                                       .longest_launch = longest_launch})
                            .result;
    if (is_failure(result.status)) {
        result.estimate.reset();
    }
    return result;
}

} // namespace gpulab::host
