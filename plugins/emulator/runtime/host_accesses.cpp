// The loads and stores of a CUDA file's host code. Few are to memory that a check cares about.
#include "events.h"

#include <emulator/abi.h>

void gpulab_emulator_host_access(const void* address, uint64_t bytes, uint32_t flags) {
    using namespace gpulab::emulator;
    const Region range(address, bytes);
    if (buffer_zone.holds(range.start) || host_zone.holds(range.start)) [[unlikely]] {
        check_host_access(range, flags, CALLER);
    }
}
