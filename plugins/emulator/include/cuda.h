// Programs often include this for the version alone. The driver API, which it declares in CUDA,
// needs a GPU.
#pragma once

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
