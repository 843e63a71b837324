// What the runtime tells the checks and the counts. Its events come under its lock, so a listener
// needs none.
#pragma once

#include "../engine/finding.h"
#include "memory.h"

#include "../engine/events.h"

#include <driver_types.h>

#include <variant>

struct gpulab_problem;

namespace gpulab::emulator {

// A case, or a program.
struct RunStarts {};
struct RunEnds {
    bool has_failed = false; // a program's own exit code says so
};

// The lab has control again, and is about to wait for all that `solve` left running.
struct LabResumes {
    bool has_allocated = false; // so `solve` may only have asked for scratch memory, and go on
};

// Around a student's `solve` and the wait for it.
struct SolveStarts {
    const gpulab_problem& problem;
};
struct SolveEnds {};

struct HostMemoryRegistered {
    const Buffer& buffer;
};
struct BufferReleased {
    const Buffer& buffer;
};
// malloc in a kernel hands it out.
struct MemoryReused {
    Region memory;
};

struct CallFails {
    const Finding& finding;
    cudaError_t code;
    bool is_result_ignored;
    bool is_launch;
};
// cudaGetLastError or cudaPeekAtLastError has returned an error.
struct ErrorRead {};

// A launch, a copy, a library's call or the like.
struct WorkStarts {
    cudaStream_t stream;
    const char* name;
    Place place;
};
struct WorkEnds {};
// Just before the running work copies one contiguous range. A fill has no source, and a library
// that only reads has no destination.
struct Transfer {
    Region to;
    Region from;
};

// The running work is cudaMallocAsync, or cudaFreeAsync.
struct AllocatedInOrder {
    Region memory;
};
struct FreedInOrder {
    Region memory;
};
// A whole copy, of any shape. Managed memory counts as the device's.
struct BytesCopied {
    std::uint64_t bytes;
    bool is_to_device;
    bool is_from_device;
    bool is_pageable; // on either side
};

struct EventRecorded {
    cudaEvent_t event;
    cudaStream_t stream;
    Place place;
};
struct StreamWaits {
    cudaStream_t stream;
    cudaEvent_t event;
    Place place;
};
// For a stream, for an event, or with neither for the device.
struct HostWaits {
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
};
struct TimeRead {
    cudaEvent_t event;
    Place place;
    bool is_result_ignored;
};
struct StreamDestroyed {
    cudaStream_t stream;
};
struct EventDestroyed {
    cudaEvent_t event;
};

// By host code, to memory that a check may care about.
struct HostAccess {
    Region range;
    bool writes;
    bool is_strong;
    bool is_value; // and not a copy of a range
    const void* code;
    std::optional<Buffer> buffer{};
    // Within this, later accesses by the same code skip the checks until the next event. A check
    // that must see them makes it smaller.
    Region window{};
};

// The program's own memory that a check cares about lies in here.
inline constinit Region host_zone;

using Event =
    std::variant<RunStarts, RunEnds, LabResumes, SolveStarts, SolveEnds, HostMemoryRegistered,
                 BufferReleased, MemoryReused, CallFails, ErrorRead, WorkStarts, WorkEnds, Transfer,
                 AllocatedInOrder, FreedInOrder, BytesCopied, EventRecorded, StreamWaits, HostWaits,
                 TimeRead, StreamDestroyed, EventDestroyed>;

// These are defined in listeners.cpp.
void notify(const Event& event);
// The flags are those of gpulab_emulator_host_access.
void check_host_access(Region range, std::uint32_t flags, const void* code);
// Returns the number that the first of their statements gets.
std::uint32_t add_debug_tables(const char* json);
// The counts of the run so far.
nlohmann::json profile();
// For the estimates, with `settings.estimate_steps`.
void choose_gpu(const nlohmann::json& figures);
// Of all that has run. Null if no kernel has.
nlohmann::json estimate();
// Where the answers of the case's first `solve` came from. Null if none has ended.
nlohmann::json provenance();

} // namespace gpulab::emulator
