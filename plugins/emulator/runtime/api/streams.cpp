// The runtime API for streams and events, and for work that the host does in a stream.
#include "../streams.h"

#include "../block.h"
#include "../call.h"
#include "../copy.h"
#include "../debug_info.h"
#include "../events.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

namespace {

void wait_for_event(cudaEvent_t event) {
    notify(HostWaits{.event = checked(event)});
}

// A callback often wakes the host in some way of its own, which cannot be seen from here.
void submit_callback(cudaStream_t stream, std::function<void()> callback) {
    submit(stream, {"a callback", Call::current().place, std::move(callback)});
    wait_for(stream);
}

} // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return api_call(THIS_CALL,
                    [&] { required(stream, "the place for the stream") = create_stream(0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return api_call(THIS_CALL,
                    [&] { required(stream, "the place for the stream") = create_stream(flags); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { destroy_stream(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { wait_for(stream); });
}

// The work is always done, and a program that is told so need not wait.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { wait_for(stream); });
}

// A kernel's own work runs in the order of its calls, which meets every wait.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return api_call(THIS_CALL, [&] {
        if (Block::running() == nullptr) {
            notify(StreamWaits{checked(stream), checked(event), Call::current().place});
        }
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return api_call(THIS_CALL, [&] { submit_callback(stream, [=] { function(data); }); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned /*flags*/) {
    return api_call(THIS_CALL,
                    [&] { submit_callback(stream, [=] { callback(stream, cudaSuccess, data); }); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return api_call(THIS_CALL,
                    [&] { required(event, "the place for the event") = create_event(0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return api_call(THIS_CALL,
                    [&] { required(event, "the place for the event") = create_event(flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return api_call(THIS_CALL, [&] { destroy_event(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return api_call(THIS_CALL, [&] {
        if (Block::running() == nullptr) {
            notify(EventRecorded{checked(event), checked(stream), Call::current().place});
            event->is_recorded = true;
            event->nanoseconds = gpulab_emulator_nanoseconds();
        }
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return api_call(THIS_CALL, [&] { wait_for_event(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return api_call(THIS_CALL, [&] { wait_for_event(event); });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t stop) {
    return api_call(THIS_CALL, [&] {
        for (cudaEvent_t event : {checked(stop), checked(start)}) {
            if (!event->is_recorded || (event->flags & cudaEventDisableTiming) != 0) {
                refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
                       event->is_recorded ? "an event was created with cudaEventDisableTiming"
                                          : "an event was never recorded",
                       "Create both events with cudaEventCreate, and record both with "
                       "cudaEventRecord.");
            }
        }
        notify(TimeRead{stop, Call::current().place, Call::current().is_result_ignored()});
        const auto elapsed = static_cast<std::int64_t>(stop->nanoseconds - start->nanoseconds);
        required(ms, "the place for the time") = static_cast<float>(elapsed) * 1e-6F;
    });
}

int32_t gpulab_emulator_library_call(void* stream, const char* name, void (*work)(void*),
                                     void (*release)(void*), void* context) {
    const Call call{name, own_place(CALLER)};
    return api_call(call, [&] {
        const std::shared_ptr<void> held(context, release);
        submit(static_cast<cudaStream_t>(stream), {name, call.place, [=] {
                                                       notify(LibraryRuns{});
                                                       work(held.get());
                                                   }});
    });
}

int32_t gpulab_emulator_library_access(const void* memory, uint64_t bytes, int32_t writes) {
    const Region range(memory, bytes);
    try {
        if (bytes != 0) {
            require_device_memory(range, "an array");
            notify(writes != 0 ? Transfer{range, {}} : Transfer{{}, range});
        }
        return 1;
    } catch (const Refusal& refusal) {
        report().fail({refusal.finding, cudaErrorIllegalAddress, Harm::crash});
        return 0;
    }
}

void gpulab_emulator_share_with_host(const void* memory) {
    api_call(THIS_CALL, [&] {
        if (const std::optional<Buffer> buffer =
                buffer_near(reinterpret_cast<std::uintptr_t>(memory))) {
            notify(BufferShared{*buffer});
        }
    });
}
