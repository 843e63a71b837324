#include "check/device_work.h"

#include <fmt/format.h>

namespace gpulab::host {

void DeviceWork::add(const CaseOutcome& outcome) {
    may_have_launched_ |= outcome.launches != 0;
    for (const OutputOrigin& output : outcome.outputs) {
        outputs_[output.name].answer_bytes += output.answer_bytes;
        outputs_[output.name].host_bytes += output.host_bytes;
    }
}

std::optional<Finding> DeviceWork::missing_kernel() const {
    if (may_have_launched_) {
        return std::nullopt;
    }
    return Finding{"no_kernel",
                   "solve launched no kernel in any case; the work belongs on the device"};
}

std::optional<Finding> DeviceWork::host_output() const {
    for (const auto& [name, output] : outputs_) {
        if (output.host_bytes > output.answer_bytes / 4) {
            return Finding{"host_output",
                           fmt::format("solve copied the output {} from the host, and the exercise "
                                       "asks for it to be written on the device",
                                       name),
                           "Compute it in a kernel, and let the kernel store it."};
        }
    }
    return std::nullopt;
}

} // namespace gpulab::host
