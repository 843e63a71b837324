/* The binary interface between the gpulab host and a lab plugin. Lab authors use <gpulab/lab.h>.
 *
 * Only C types cross, and no exception. Any change raises GPULAB_ABI_VERSION, and the host loads
 * only plugins of its own version. Strings are UTF-8 and end in NUL.
 * A pointer argument is borrowed for the call unless its comment says otherwise.
 * docs/plugin-abi.md describes the JSON texts. */
#ifndef GPULAB_ABI_H
#define GPULAB_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPULAB_ABI_VERSION 2
#define GPULAB_EXPORT __attribute__((visibility("default")))

/* Fills outputs and scratch before a run. It is a NaN as a float and, twice, as a double. Each
 * half of it is a NaN as a half and as a bfloat16. */
#define GPULAB_POISON_WORD 0x7ff57fa5U

typedef int32_t gpulab_status;
enum { GPULAB_OK = 0, GPULAB_ERROR = 1, GPULAB_OUT_OF_MEMORY = 2 };

/* Which clock runs: the variant and the lab's own work each have a timeout. */
enum { GPULAB_PHASE_LAB = 0, GPULAB_PHASE_VARIANT = 1 };

enum { GPULAB_TIMING_EVENTS = 0, GPULAB_TIMING_WALL = 1 };

/* Takes a function's answer. Call `send` once; the receiver copies the text. */
typedef struct gpulab_reply {
    size_t size;
    void* context;
    void (*send)(void* context, const char* json);
} gpulab_reply;

/* The memory of the device that a case runs on. */
typedef struct gpulab_device {
    size_t size;
    /* The caller owns `*memory`, which is aligned to 256 bytes, until it calls `release`. */
    gpulab_status (*allocate)(uint64_t bytes, void** memory);
    void (*release)(void* memory);
    /* Either side may be host or device memory. Returns when the copy is done. */
    gpulab_status (*copy)(void* to, const void* from, uint64_t bytes);
    /* Repeats the four bytes of `word` from the start of an allocation. */
    gpulab_status (*fill)(void* memory, uint32_t word, uint64_t bytes);
    /* A hash from the start of an allocation, to notice a change without copying it out. */
    gpulab_status (*digest)(const void* memory, uint64_t bytes, uint64_t* digest);
    /* Waits for all work on every stream. */
    gpulab_status (*synchronize)(void);
    uint64_t (*free_bytes)(void);
    /* Why the last call failed. The device owns the text, until its next call. */
    const char* (*last_error)(void);
    /* Pinned host memory, which `copy` takes too. */
    gpulab_status (*allocate_pinned)(uint64_t bytes, void** memory);
    void (*release_pinned)(void* memory);
} gpulab_device;

/* Starts the variant once. */
typedef gpulab_status (*gpulab_work)(void* context);

/* An input or an output, at the start of an allocation. */
typedef struct gpulab_array {
    const char* name;
    const void* data;
    uint64_t bytes;
    uint64_t item_bytes;
    int32_t is_output;
} gpulab_array;

/* What a student's `solve` is called with. Its bytes are copied to another process, where only
 * pointers into the case's allocations are valid. The `arrays` are the outputs that kernels must
 * write, and the inputs that they must compute them from. */
typedef struct gpulab_problem {
    const void* data;
    uint64_t bytes;
    const gpulab_array* arrays;
    uint64_t array_count;
} gpulab_problem;

/* What the host offers a plugin while one case runs. */
typedef struct gpulab_host {
    size_t size;
    const gpulab_device* device; /* lives as long as the process */
    void* context;
    void (*enter_phase)(void* context, int32_t phase);
    /* Warms up and times `work`, and records the samples with the case. Only when the request
     * has `timing`. If the device and not `work` failed, its `last_error` says why. */
    gpulab_status (*measure)(void* context, int32_t method, gpulab_work work, void* work_context,
                             double* median_ms);
    /* These two are null unless the request has `solution`. The first gives ordinary host memory
     * that the solution can reach, until the case ends. The second runs the solution and waits for
     * it, or with a `median_ms` times it. If the solution fails, the process ends in that call. */
    gpulab_status (*allocate_pageable)(uint64_t bytes, void** memory);
    gpulab_status (*run_solution)(const gpulab_problem* problem, double* median_ms);
} gpulab_host;

typedef struct gpulab_plugin {
    uint32_t abi_version;
    uint32_t size;
    /* These two must work with no GPU. */
    void (*describe)(const gpulab_reply* reply);
    void (*plan)(const char* request, const gpulab_reply* reply);
    void (*run)(const char* request, const gpulab_host* host, const gpulab_reply* reply);
} gpulab_plugin;

/* The one symbol that a plugin exports. */
GPULAB_EXPORT extern const gpulab_plugin gpulab_plugin_entry;

#ifdef __cplusplus
}
#endif

#endif
