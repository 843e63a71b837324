/* CUDA for a host compiler, run by the gpulab emulator. docs/emulator.md lists what it has. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "emulator/values.h"
#include "library_types.h"

#ifdef __cplusplus
#include "emulator/channels.h"
#include "emulator/launch.h"
#include "emulator/older_forms.h"
#include "emulator/overloads.h"
#endif

/* Plain host code gets no device functions: like nvcc's header, this leaves it free to define its
 * own min() or rsqrtf(). */
#if defined(GPULAB_EMULATOR_CC) || defined(__CUDA__)

/* Programs that were written for C++17 define a lerp of their own, and <math.h> would put that of
 * C++20 in its way. */
#include <cmath>
namespace std {
struct gpulab_no_lerp; // NOLINT(bugprone-std-namespace-modification)
}
#define lerp gpulab_no_lerp
#include <math.h>
#undef lerp

/* nvcc's own header brings these in, and programs rely on it. */
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "emulator/arithmetic.h"
#include "emulator/atomics.h"
#include "emulator/floats.h"
#include "emulator/integers.h"
#include "emulator/kernel.h"
#include "emulator/spaces.h"
#include "emulator/sync.h"
#include "emulator/textures.h"
#endif

#endif
