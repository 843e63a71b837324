// Finds host code that touches the device's memory, and kernels that are given the host's.
#pragma once

#include "../runtime/events.h"

namespace gpulab::emulator {

struct HostMemory {
    static void on(HostAccess& access);
    static void on(const GridStarts& event);
};

} // namespace gpulab::emulator
