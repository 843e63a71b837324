#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace gpulab {

// The cores that this process may use, which under a batch scheduler are not all the machine's.
inline unsigned usable_cores() {
    cpu_set_t cores;
    // The call fails on a machine with more cores than a cpu_set_t holds.
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? static_cast<unsigned>(CPU_COUNT(&cores))
               : std::max(1U, std::thread::hardware_concurrency());
}

} // namespace gpulab
