// Copies and fills, with the checks that CUDA makes and the waits that it implies.
#pragma once

#include "memory.h"

#include <driver_types.h>

#include <limits>

namespace gpulab::emulator {

// One side of a copy: rows that start `pitch` bytes apart.
struct Rows {
    const void* start;
    std::size_t pitch = 0;
    bool is_symbol = false; // named as a symbol, so the host needs no address for it
};

struct CopySize {
    std::size_t row_bytes;
    std::size_t rows = 1;
};

// The calls with Async in their names take a stream, and the others wait where CUDA does.
using Async = std::optional<cudaStream_t>;

// In a call of the runtime API. They refuse what a GPU would.
void copy(Rows to, Rows from, CopySize size, cudaMemcpyKind direction, Async stream);
void fill(Rows to, int byte, CopySize size, Async stream);

// Refuses a range that is not all in one live buffer or variable. `role` is like "the source".
void require_device_memory(Region range, const char* role);

// What the compiler knows of the host arrays in the calling thread's next copy.
struct KnownSizes {
    std::size_t at_destination = std::numeric_limits<std::size_t>::max();
    std::size_t at_source = std::numeric_limits<std::size_t>::max();
};
inline constinit thread_local KnownSizes known_sizes;

} // namespace gpulab::emulator
