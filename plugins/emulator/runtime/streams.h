// Streams and events. Work runs at once, in the call that submits it: what could have overlapped
// with it is for checks/ to work out.
#pragma once

#include "../engine/place.h"

#include <driver_types.h>

#include <any>
#include <functional>

struct CUstream_st {
    unsigned flags = 0;
    int priority = 0;
    gpulab::emulator::Place created_at;
    bool is_legacy = false;
    unsigned long long id = 0;
    cudaAccessPolicyWindow window{};
    cudaSynchronizationPolicy policy = cudaSyncPolicyAuto;
    cudaLaunchMemSyncDomain domain = cudaLaunchMemSyncDomainDefault;
};

struct CUevent_st {
    unsigned flags = 0;
    bool is_recorded = false;
    bool is_from_capture = false; // its last record was captured
    std::uint64_t nanoseconds = 0;
};

namespace gpulab::emulator {

struct Work {
    const char* name; // "the kernel 'add'", "cudaMemcpyAsync"
    Place place;
    std::function<void()> run;
    // For the node that a capture makes of it:
    cudaGraphNodeType type = cudaGraphNodeTypeKernel;
    std::any parameters{};
};

// A smaller number is a higher priority.
constexpr int least_priority = 0;
constexpr int greatest_priority = -5;

cudaStream_t create_stream(unsigned flags, int priority = 0);
void destroy_stream(cudaStream_t stream);
cudaEvent_t create_event(unsigned flags);
void destroy_event(cudaEvent_t event);
// For cudaDeviceReset.
void end_streams_and_events();

// These refuse a handle that is not live. A default stream becomes its own object.
cudaStream_t checked(cudaStream_t stream);
cudaEvent_t checked(cudaEvent_t event);

// Runs the work, unless a fault has come before or the stream is captured. A kernel's own work runs
// after its grid.
void submit(cudaStream_t stream, Work work);
void submit_callback(cudaStream_t stream, cudaHostNodeParams callback);
void record_event(cudaEvent_t event, cudaStream_t stream);
void make_wait(cudaStream_t stream, cudaEvent_t event);
bool is_captured(cudaStream_t stream);

// For the host.
void wait_for(cudaStream_t stream);
void wait_for_event(cudaEvent_t event);
void wait_for_device();

} // namespace gpulab::emulator
