// Which memory a kernel's pointer is to.
#pragma once

#include "../cuda_runtime_api.h"

GPULAB_INLINE unsigned __isGlobal(const void* pointer) {
    return gpulab_emulator_space_of(pointer) == GPULAB_EMULATOR_GLOBAL_SPACE ? 1 : 0;
}
GPULAB_INLINE unsigned __isShared(const void* pointer) {
    return gpulab_emulator_space_of(pointer) == GPULAB_EMULATOR_SHARED_SPACE ? 1 : 0;
}
GPULAB_INLINE unsigned __isLocal(const void* pointer) {
    return gpulab_emulator_space_of(pointer) == GPULAB_EMULATOR_LOCAL_SPACE ? 1 : 0;
}
