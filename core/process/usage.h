// What running processes use, as /proc tells it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace gpulab::host {

// The process, and those that it started, and so on. It stops looking once it has `most`.
std::vector<pid_t> with_descendants(pid_t process, std::size_t most);

// With that of the children that they have waited for.
std::chrono::nanoseconds cpu_time(std::span<const pid_t> processes);

// Whether one of their threads is running or ready to.
bool want_a_core(std::span<const pid_t> processes);

std::uint64_t resident_bytes(std::span<const pid_t> processes);

} // namespace gpulab::host
