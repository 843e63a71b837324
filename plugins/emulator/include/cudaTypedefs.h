/* The types of what cudaGetDriverEntryPoint gives. */
#pragma once

#include "cuda.h"

typedef __typeof__(&cuTensorMapEncodeTiled) PFN_cuTensorMapEncodeTiled_v12000,
    PFN_cuTensorMapEncodeTiled;
typedef __typeof__(&cuTensorMapReplaceAddress) PFN_cuTensorMapReplaceAddress_v12000;
