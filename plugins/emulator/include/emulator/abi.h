/* What compiled programs use of libgpulab_emulator.so. Write CUDA and include <cuda_runtime.h>.
 *
 * An int32_t result is a cudaError_t. Pointers are borrowed for the call. */
#ifndef GPULAB_EMULATOR_ABI_H
#define GPULAB_EMULATOR_ABI_H

#include "keywords.h"

#include <stddef.h>
#include <stdint.h>

/* Goes up with GPULAB_ABI_VERSION, when a change here or in <cuda_runtime_api.h> breaks what was
 * built before it. */
#define GPULAB_EMULATOR_ABI_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
GPULAB_BOTH_SIDES_BEGIN

enum {
    GPULAB_EMULATOR_KERNEL = 0,
    GPULAB_EMULATOR_DEVICE_VARIABLE = 1,
    GPULAB_EMULATOR_MANAGED_VARIABLE = 2,
    GPULAB_EMULATOR_CONSTANT_VARIABLE = 3
};

/* The compiler leaves this many unused bytes on either side of a variable. */
enum { GPULAB_EMULATOR_VARIABLE_MARGIN = 4096 };

typedef struct gpulab_emulator_symbol {
    const char* ptx_name;
    void* address; /* what the name stands for in host code; null if nothing */
    uint64_t kind;
    uint64_t bytes;   /* of a variable */
    const char* name; /* these three are of a kernel, whose line is 0 in a library */
    const char* file;
    uint64_t line;
} gpulab_emulator_symbol;

enum {
    GPULAB_EMULATOR_PER_THREAD_DEFAULT_STREAM = 1,
    GPULAB_EMULATOR_ALWAYS_CHECKED = 2, /* as a student's solution is */
    GPULAB_EMULATOR_RELOCATABLE = 4     /* it may use what other files define for the device */
};

/* What a program with no -arch is compiled for, as by nvcc. */
enum { GPULAB_EMULATOR_DEFAULT_ARCHITECTURE = 75 };

/* What the compiler made of one source file. It must last as long as the process. */
typedef struct gpulab_emulator_file {
    uint64_t abi_version;
    const char* checked_ptx;   /* with every access that the source makes */
    const char* optimised_ptx; /* as a GPU would run it */
    const gpulab_emulator_symbol* symbols;
    uint64_t symbol_count;
    uint64_t architecture; /* 86 for -arch=sm_86; 0 if none was named */
    uint64_t flags;
    const char* debug_tables; /* JSON; empty without -G */
} gpulab_emulator_file;

/* In that PTX, the line of an instruction from a library's header is that of the program's call.
 * These are added to its column. */
enum {
    GPULAB_EMULATOR_NO_LINE = 1 << 13,    /* no call of the program's was inlined with it */
    GPULAB_EMULATOR_IN_LIBRARY = 1 << 14, /* such as CUB, and not one of CUDA's own functions */
    GPULAB_EMULATOR_IN_COPY = 1 << 15     /* of a struct */
};

/* Ends the process if the file has another ABI version. */
void gpulab_emulator_register_file(const gpulab_emulator_file* file);

/* With -G, once all files are registered. If GPULAB_DEBUGGER names a socket, it waits there. */
void gpulab_emulator_meet_debugger(void);

/* The compiler puts this before each load and store of a CUDA file's host code. */
enum { GPULAB_EMULATOR_WRITES = 1, GPULAB_EMULATOR_STRONG = 2, GPULAB_EMULATOR_RANGE = 4 };
void gpulab_emulator_host_access(const void* address, uint64_t bytes, uint32_t flags);

/* Says that the program does not look at the result of the next call of this name. Null ends it. */
void gpulab_emulator_ignore_result(const char* function);
/* Says what the program calls the pointer that the next allocation sets. */
void gpulab_emulator_name_buffer(const char* name);
/* Says how many bytes the compiler knows to lie at each side of the next copy, or SIZE_MAX. */
void gpulab_emulator_copy_sizes(size_t at_destination, size_t at_source);
/* The local variable there goes out of scope. */
void gpulab_emulator_variable_ends(const void* address, uint64_t bytes);
/* cudaMemset was given this floating-point value. */
void gpulab_emulator_set_with_float(double value);

/* Runs `work` on the host as a piece of the stream's work, in which it may touch device memory.
 * `release` is called when `context` is no longer needed. `name` lasts as long as the process. */
int32_t gpulab_emulator_library_call(void* stream, const char* name, void (*work)(void* context),
                                     void (*release)(void* context), void* context);
/* Announces an access of that work. Returns 0, with a finding, if it is not allowed. */
int32_t gpulab_emulator_library_access(const void* memory, uint64_t bytes, int32_t writes);
/* A product of 16-bit floats, rounded as by tensor cores. `a` has m lines of k elements, and `b`
 * has n. The sums come as n lines of m. All three sizes are multiples of 16. */
void gpulab_emulator_tensor_product(int are_bfloats, int sums_are_halves, size_t m, size_t n,
                                    size_t k, const void* a, const void* b, float* sums);
/* Warns that the caller's random numbers are not a GPU's. `lacking` continues the sentence "the
 * emulator lacks ...". Kernels may call this too. */
void gpulab_emulator_other_numbers(const char* lacking);

/* Only kernels call these, and the engine provides them. */

void gpulab_emulator_grid_barrier(void);
int32_t gpulab_emulator_is_cooperative(void);
/* Reports a matrix for WMMA that is not aligned. The sizes are in bytes. */
void gpulab_emulator_misplaced_matrix(const void* start, uint32_t stride, uint32_t row);
/* Ends the launch with a fault. `what` continues the sentence "thread 3 of block 0 ...". */
__attribute__((noreturn)) void gpulab_emulator_trap(const char* what);

GPULAB_BOTH_SIDES_END
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
