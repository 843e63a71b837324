#include "check/rules.h"

#include "common/errors.h"

#include <fmt/format.h>

namespace gpulab::host {

std::optional<Finding> broken_rule(std::span<const std::string> rules, const Counts& counts) {
    for (const std::string& rule : rules) {
        if (rule == "one_cooperative_launch") {
            if (counts.launches != 1 || counts.cooperative_launches != 1) {
                return Finding{"rule", fmt::format("the exercise asks for one cooperative launch, "
                                                   "and solve made {} cooperative and {} ordinary",
                                                   counts.cooperative_launches,
                                                   counts.launches - counts.cooperative_launches)};
            }
        } else if (rule == "shuffles") {
            if (counts.shuffles == 0) {
                return Finding{"rule",
                               "the exercise asks for a shuffle, and no thread executed one"};
            }
        } else {
            throw MachineError(fmt::format("the lab's rule '{}' needs a newer gpulab", rule));
        }
    }
    return std::nullopt;
}

void DeviceWork::add(const CaseOutcome& outcome) {
    may_have_launched_ |= !outcome.counts || outcome.counts->launches > 0;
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
