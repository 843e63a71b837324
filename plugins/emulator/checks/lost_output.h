// Finds a program that ends while what its kernels have printed is still in the GPU's buffer.
#pragma once

#include "../engine/events.h"
#include "../engine/report.h"
#include "../engine/settings.h"
#include "../runtime/events.h"

namespace gpulab::emulator {

class LostOutput {
public:
    void on(const KernelPrinted& event) { unflushed_ = unflushed_.value_or(event); }
    void on(const HostWaits& /*event*/) { unflushed_.reset(); }

    void on(const RunEnds& event) const {
        if (unflushed_ && !settings.in_case && !event.has_failed && !report().verdict()) {
            report().add(
                error("lost_output",
                      "the program ends without waiting for a kernel that prints, so a GPU "
                      "shows nothing of that",
                      {unflushed_->launch, unflushed_->call},
                      "Call cudaDeviceSynchronize() after the launch."));
        }
    }

private:
    std::optional<KernelPrinted> unflushed_;
};

} // namespace gpulab::emulator
