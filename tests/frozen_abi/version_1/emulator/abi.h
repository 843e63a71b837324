/* What compiled kernels use of libgpulab_emulator.so. Write CUDA and include <cuda_runtime.h>.
 *
 * Plugins built against any earlier version of this file must keep loading: functions and
 * constants are only added, and structs start with their size and only grow at the end.
 * An int32_t result is a cudaError_t. Pointers are borrowed for the call, except that `file`
 * must last as long as the process. */
#ifndef GPULAB_EMULATOR_ABI_H
#define GPULAB_EMULATOR_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The library also exports the running thread's place as four thread-local variables, each three
 * uint32_t: gpulab_emulator_thread_index, _block_index, _block_size and _grid_size. A fifth,
 * gpulab_emulator_shared_memory, is the block's dynamic shared memory. */

/* Host side. */

typedef struct gpulab_emulator_grid {
    size_t size;
    uint32_t blocks[3];
    uint32_t threads[3];
    uint64_t shared_bytes;
    int32_t cooperative;
    const void* kernel; /* only compared; null if unknown */
    void (*run_thread)(const void* arguments);
    const void* arguments;
    size_t argument_bytes;
    int32_t watched; /* whether the kernel was compiled to report its loads and stores */
    int32_t line;    /* of the launch; 0 if unknown */
    const char* file;
} gpulab_emulator_grid;

enum { GPULAB_EMULATOR_DEVICE_MEMORY = 0, GPULAB_EMULATOR_MAPPED_MEMORY = 1 };

/* Returns when the grid has finished. */
int32_t gpulab_emulator_launch(const gpulab_emulator_grid* grid);
/* Warns of a kernel's argument that points at a static variable, unless that was published. */
void gpulab_emulator_pointer_argument(const void* pointer, const char* file, int32_t line);
void gpulab_emulator_publish_symbol(const void* symbol);
int32_t gpulab_emulator_allow_shared(const void* kernel, int32_t bytes);
int32_t gpulab_emulator_occupancy(int32_t* blocks, int32_t threads, uint64_t shared_bytes);
/* Takes a cudaDeviceAttr. */
int32_t gpulab_emulator_attribute(int32_t* value, int32_t attribute);
/* The caller owns `*memory` until it calls gpulab_emulator_release. */
int32_t gpulab_emulator_allocate(void** memory, uint64_t bytes, int32_t kind);
int32_t gpulab_emulator_release(void* memory);
int32_t gpulab_emulator_memory_info(uint64_t* free_bytes, uint64_t* total_bytes);
/* Takes a cudaMemcpyKind. */
int32_t gpulab_emulator_copy(void* to, const void* from, uint64_t bytes, int32_t direction);
int32_t gpulab_emulator_set(void* memory, int32_t byte, uint64_t bytes);
/* Makes `error` the last error unless it is 0. Returns it, or the fault of an earlier kernel. */
int32_t gpulab_emulator_result(int32_t error);
int32_t gpulab_emulator_last_error(int32_t clear);
uint64_t gpulab_emulator_nanoseconds(void);

/* Device side. */

enum {
    GPULAB_EMULATOR_SYNCTHREADS = 0, /* all threads must come to the same line */
    GPULAB_EMULATOR_BLOCK_SYNC = 1,
    GPULAB_EMULATOR_GRID_SYNC = 2
};

enum {
    GPULAB_EMULATOR_SYNCWARP = 0,
    GPULAB_EMULATOR_SHUFFLE = 1, /* the value of the lane `source` */
    GPULAB_EMULATOR_BALLOT = 2,  /* the lanes whose value is not 0 */
    GPULAB_EMULATOR_MATCH = 3,   /* the lanes whose value is the caller's */
    GPULAB_EMULATOR_ACTIVE = 4,  /* the lanes that came to this line together; ignores `mask` */
    GPULAB_EMULATOR_ADD = 5,     /* from here on, reductions of int64_t */
    GPULAB_EMULATOR_MIN = 6,
    GPULAB_EMULATOR_MAX = 7,
    GPULAB_EMULATOR_AND = 8,
    GPULAB_EMULATOR_OR = 9,
    GPULAB_EMULATOR_XOR = 10
};

/* Starts a kernel's body. Returns 0, with a fault, if host code has called it like a function. */
int32_t gpulab_emulator_enter(uint32_t most_threads, const char* file, int32_t line);
/* Returns how many of the block's threads passed a `vote` other than 0. */
int32_t gpulab_emulator_barrier(int32_t kind, int32_t vote, const char* file, int32_t line);
uint64_t gpulab_emulator_warp(int32_t operation, uint32_t mask, uint64_t value, uint32_t source,
                              const char* file, int32_t line);
/* Says that the caller may be waiting for another thread, which then gets a turn before long. */
void gpulab_emulator_poll(void);
void gpulab_emulator_fence(void);
int32_t gpulab_emulator_is_cooperative(void);
/* The block owns the memory, which is aligned to 1024 bytes. */
void* gpulab_emulator_dynamic_shared(void);
/* Ends the launch with a fault. `what` continues the sentence "thread 3 of block 0 ...". */
__attribute__((noreturn)) void gpulab_emulator_trap(const char* what, const char* file,
                                                    int32_t line);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
