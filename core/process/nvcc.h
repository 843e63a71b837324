// NVIDIA's compiler.
#pragma once

#include <string>

namespace gpulab::host {

// Throws MachineError.
std::string find_nvcc();

// "sm_90" if this nvcc knows the GPU. For a newer GPU, the newest PTX that it can write, such as
// "compute_90", which the driver then compiles. Throws MachineError for a GPU that is too old.
std::string nvcc_architecture(const std::string& nvcc, double compute_capability);

} // namespace gpulab::host
