// Copies and fills, with the checks that CUDA makes and the waits that it implies.
#pragma once

#include "memory.h"
#include "variables.h"

#include <driver_types.h>

#include <limits>

namespace gpulab::emulator {

// One side of a copy: rows that start `pitch` bytes apart, in slices of `slice_rows` rows.
struct Rows {
    const void* start;
    std::size_t pitch = 0;
    std::size_t slice_rows = 0;
    bool is_symbol = false; // named as a symbol, so the host needs no address for it
};

struct CopySize {
    std::size_t row_bytes;
    std::size_t rows = 1;
    std::size_t slices = 1;

    bool is_empty() const { return row_bytes == 0 || rows == 0 || slices == 0; }
};

// The calls with Async in their names take a stream, and the others wait where CUDA does.
using Async = std::optional<cudaStream_t>;

// In a call of the runtime API. They refuse what a GPU would.
void copy(Rows to, Rows from, CopySize size, cudaMemcpyKind direction, Async stream);
// Repeats the lowest `value_bytes` bytes of the value.
void fill(Rows to, int value, CopySize size, Async stream, unsigned value_bytes = 1);

// For __device__ and __constant__ variables.
Variable checked_symbol(const void* symbol);
void copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                    cudaMemcpyKind direction, Async stream);
void copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                      cudaMemcpyKind direction, Async stream);

// Refuses a range that is not all in one live buffer or variable. `role` is like "the source".
void require_device_memory(Region range, const char* role);

// What the compiler knows of the host arrays in the calling thread's next copy.
struct KnownSizes {
    std::size_t at_destination = std::numeric_limits<std::size_t>::max();
    std::size_t at_source = std::numeric_limits<std::size_t>::max();
};
inline constinit thread_local KnownSizes known_sizes;

} // namespace gpulab::emulator
