// What a GPU would refuse to launch, and the start of a launch.
#pragma once

#include "registry.h"

#include <driver_types.h>

namespace gpulab::emulator {

// In a call of the runtime API. Refuses a shape that a GPU would.
void check_shape(const Kernel& kernel, const Shape& shape);
void check_required_cluster(const Kernel& kernel, const Extent& cluster);
// Those checks, and then the launch as work of the stream.
void submit_launch(cudaStream_t stream, Launch launch);

unsigned largest_cluster(const Kernel& kernel);

// These refuse what a GPU would.
Kernel& checked_kernel(const void* function);
void allow_dynamic_shared(Kernel& kernel, int bytes);
int resident_blocks_per_multiprocessor(const Kernel& kernel, int threads,
                                       std::uint64_t shared_bytes);

} // namespace gpulab::emulator
