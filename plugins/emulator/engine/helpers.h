// Operating-system threads that are kept from launch to launch.
#pragma once

#include <functional>

namespace gpulab::emulator {

// Starts the job at once on a thread of its own. Throws std::system_error if there is none to be
// had.
void start_helper(std::function<void()> job);

} // namespace gpulab::emulator
