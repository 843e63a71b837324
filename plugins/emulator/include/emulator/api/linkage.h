/* How the runtime API's functions are declared. */
#pragma once

#include "../../driver_types.h"
#include "../keywords.h"

#ifdef __cplusplus
#define GPULAB_DEFAULT(value) = value
#define GPULAB_API_BEGIN                                                                           \
    _Pragma("GCC visibility push(default)") GPULAB_BOTH_SIDES_BEGIN extern "C" {
#define GPULAB_API_END                                                                             \
    }                                                                                              \
    GPULAB_BOTH_SIDES_END _Pragma("GCC visibility pop")
#else
#define GPULAB_DEFAULT(value)
#define GPULAB_API_BEGIN _Pragma("GCC visibility push(default)")
#define GPULAB_API_END _Pragma("GCC visibility pop")
#endif
