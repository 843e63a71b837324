// What every function of the driver API does around its own work.
#pragma once

#include "../call.h"

#include <cuda.h>

#include <functional>

namespace gpulab::emulator {

enum class Needs { driver, context };

// `body` returns what the runtime's function gave, which is the driver's number for the same thing.
CUresult driver_call(const Call& call, Needs needs, const std::function<cudaError_t()>& body);

} // namespace gpulab::emulator
