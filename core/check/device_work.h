// Whether a solution does its work on the device. Only the emulator can tell.
#pragma once

#include "worker/client.h"

#include <map>

namespace gpulab::host {

// It is judged over all the cases of a solution. One tiny case may rightly be
// answered with no kernel, and a count may rightly start from a 1 that the host put there.
class DeviceWork {
public:
    void add(const CaseOutcome& outcome);

    // Nothing if a kernel was launched, or if that is not known.
    std::optional<Finding> missing_kernel() const;
    // Names an output that has over a quarter of its answers from the host.
    std::optional<Finding> host_output() const;

private:
    bool may_have_launched_ = false;
    std::map<std::string, OutputOrigin> outputs_;
};

} // namespace gpulab::host
