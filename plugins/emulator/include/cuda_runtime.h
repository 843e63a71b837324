/* CUDA, as the gpulab emulator has it. docs/emulator.md lists what that is. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#ifdef __CUDA__
#include "emulator/c_library.h"
#endif

#include "cuda_runtime_api.h"
#include "emulator/values.h"
#include "library_types.h"

#ifdef __cplusplus
#include <type_traits>

GPULAB_BOTH_SIDES_BEGIN
#include "emulator/channels.h"
#include "emulator/launch.h"
#include "emulator/older_forms.h"
#include "emulator/overloads.h"
GPULAB_BOTH_SIDES_END
#endif

/* Plain host code gets no device functions: like nvcc's header, this leaves it free to define its
 * own min() or rsqrtf(). */
#ifdef __CUDA__
#include "emulator/atomics.h"
#include "emulator/builtins.h"
#include "emulator/clusters.h"
#include "emulator/floats.h"
#include "emulator/spaces.h"
#include "emulator/sync.h"

GPULAB_BOTH_SIDES_BEGIN
#include "emulator/integers.h"
#include "emulator/special_functions.h"
#include "emulator/textures.h"
GPULAB_BOTH_SIDES_END

/* CCCL asks for the version by this name, and would announce each algorithm to a profiler. */
#define CUDA_VERSION CUDART_VERSION
#define CCCL_DISABLE_NVTX
/* It would want the types of 8 bits that only later GPUs have. */
#define CCCL_DISABLE_NVFP8_SUPPORT
#endif

#endif
