// Streams and events. Work runs at once, in the call that submits it: what could have overlapped
// with it is for watch/ to work out.
#pragma once

#include "place.h"

#include <driver_types.h>

#include <functional>

struct CUstream_st {
    unsigned flags = 0;
    int priority = 0;
    gpulab::emulator::Place created_at;
    bool is_legacy = false;
};

struct CUevent_st {
    unsigned flags = 0;
    bool is_recorded = false;
    std::uint64_t nanoseconds = 0;
};

namespace gpulab::emulator {

struct Work {
    const char* name; // "the kernel 'add'", "cudaMemcpyAsync"
    Place place;
    std::function<void()> run;
};

cudaStream_t create_stream(unsigned flags, int priority = 0);
void destroy_stream(cudaStream_t stream);
cudaEvent_t create_event(unsigned flags);
void destroy_event(cudaEvent_t event);

// These refuse a handle that is not live. A default stream becomes its own object.
cudaStream_t checked(cudaStream_t stream);
cudaEvent_t checked(cudaEvent_t event);

// Runs the work, unless a fault has come before. A kernel's own work runs after its grid.
void submit(cudaStream_t stream, Work work);
void wait_for(cudaStream_t stream);
void wait_for_device();

} // namespace gpulab::emulator
