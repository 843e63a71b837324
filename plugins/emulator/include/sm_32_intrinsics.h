// Programs often include this beside <cuda_runtime.h>, which has all that they use of it.
#pragma once

#include "cuda_runtime.h"
