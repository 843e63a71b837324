// A gpulab that was built without the CUDA Toolkit holds the sources of its GPU backend, and
// perhaps of its labs' variants. Where there is a GPU, nvcc builds each into the cache when it is
// first needed.
#pragma once

#include "model/case.h"
#include "model/catalog.h"

namespace gpulab::host {

// Names the folder of this build, for workers and plugins. Unset until there is one.
inline constexpr const char* cuda_build_variable = "GPULAB_CUDA_BUILD";

// Throws a MachineError that says why no GPU can be used.
void build_cuda_backend();

// Whether this tree holds its labs' variants neither built for a GPU nor as sources. A wheel for
// students is like that, since the variants are the exercises' solutions.
bool lacks_gpu_variants();

// Does nothing for a plugin that has its variants. If one does not build, this prints why, and its
// cases will say that it is absent.
void build_missing_variants(const Catalog& catalog, std::span<const Case> cases);

} // namespace gpulab::host
