// The runtime API for streams and events, and for work that the host does in a stream.
#include "../streams.h"

#include "../../engine/debug_info.h"
#include "../../engine/natives.h"
#include "../../engine/report.h"
#include "../call.h"
#include "../capture.h"
#include "../copy.h"
#include "../events.h"

#include <cuda_runtime_api.h>

using namespace gpulab::emulator;

namespace {

void capture_external(cudaStream_t stream, const Operation& operation) {
    if (!capture(checked(stream), operation)) {
        refuse(cudaErrorIllegalState, "invalid_argument", "the stream is not being captured",
               "Outside a capture, leave the flag out.");
    }
}

[[noreturn]] void refuse_attribute() {
    refuse(cudaErrorInvalidValue, "invalid_argument", "a stream has no such attribute",
           "Pass one whose name starts with cudaStreamAttribute.");
}

void synchronize(cudaStream_t stream) {
    refuse_wait_for_captured(checked(stream));
    refuse_during_capture();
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
    return api_call(THIS_CALL, [&] { synchronize(stream); });
}

// The work is always done, and a program that is told so need not wait.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return api_call(THIS_CALL, [&] { synchronize(stream); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return api_call(THIS_CALL, [&] {
        required(stream, "the place for the stream") = create_stream(flags, priority);
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return api_call(THIS_CALL, [&] {
        required(priority, "the place for the priority") = checked(stream)->priority;
    });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return api_call(THIS_CALL,
                    [&] { required(flags, "the place for the flags") = checked(stream)->flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return api_call(THIS_CALL, [&] { required(id, "the place for the id") = checked(stream)->id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return api_call(THIS_CALL, [&] {
        checked(stream);
        required(device, "the place for the device") = 0;
    });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   const cudaLaunchAttributeValue* value) {
    return api_call(THIS_CALL, [&] {
        const cudaLaunchAttributeValue& given = required(value, "the value");
        if (attribute == cudaStreamAttributeAccessPolicyWindow) {
            checked(stream)->window = given.accessPolicyWindow;
        } else if (attribute == cudaStreamAttributeSynchronizationPolicy) {
            checked(stream)->policy = given.syncPolicy;
        } else if (attribute == cudaLaunchAttributeMemSyncDomain) {
            checked(stream)->domain = given.memSyncDomain;
        } else if (attribute == cudaStreamAttributePriority) {
            checked(stream)->priority =
                std::clamp(given.priority, greatest_priority, least_priority);
        } else {
            refuse_attribute();
        }
    });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                   cudaLaunchAttributeValue* value) {
    return api_call(THIS_CALL, [&] {
        cudaLaunchAttributeValue& found = required(value, "the place for the value");
        if (attribute == cudaStreamAttributeAccessPolicyWindow) {
            found.accessPolicyWindow = checked(stream)->window;
        } else if (attribute == cudaStreamAttributeSynchronizationPolicy) {
            found.syncPolicy = checked(stream)->policy;
        } else if (attribute == cudaLaunchAttributeMemSyncDomain) {
            found.memSyncDomain = checked(stream)->domain;
        } else if (attribute == cudaStreamAttributePriority) {
            found.priority = checked(stream)->priority;
        } else {
            refuse_attribute();
        }
    });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    return api_call(THIS_CALL, [&] {
        checked(to)->window = checked(from)->window;
        checked(to)->policy = checked(from)->policy;
        checked(to)->domain = checked(from)->domain;
        checked(to)->priority = checked(from)->priority;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, cudaEventWaitExternal);
        flags != 0 ? capture_external(stream, waiting_for(event)) : make_wait(stream, event);
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return api_call(THIS_CALL, [&] { submit_callback(stream, {function, data}); });
}

// This older kind of callback cannot be captured.
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, 0);
        refuse_wait_for_captured(checked(stream));
        if (report().sticky_error() != cudaSuccess && callback != nullptr) {
            return callback(stream, report().sticky_error(), data);
        }
        auto bound = [&] { callback(stream, cudaSuccess, data); };
        const cudaHostFn_t run = [](void* held) { (*static_cast<decltype(bound)*>(held))(); };
        submit_callback(stream, {callback != nullptr ? run : nullptr, &bound});
    });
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
    return api_call(THIS_CALL, [&] { record_event(event, stream); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return api_call(THIS_CALL, [&] {
        check_flags(flags, cudaEventRecordExternal);
        flags != 0 ? capture_external(stream, recording_of(event)) : record_event(event, stream);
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
            refuse_if_capture_has_ended(event);
            if (is_captured(event)) {
                refuse(cudaErrorCapturedEvent, "invalid_handle",
                       "an event was recorded in a stream that is being captured",
                       "Record it before or after cudaGraphLaunch.");
            }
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
        submit(static_cast<cudaStream_t>(stream), {name, call.place, [=] { work(held.get()); }});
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
        report().fail({refusal.finding, cudaErrorIllegalAddress, FaultKind::crash});
        return 0;
    }
}

void gpulab_emulator_other_numbers(const char* lacking) {
    const Place place = is_in_kernel() ? NativeCall::current()->place() : own_place(CALLER);
    report().add_once({"unsupported", place}, [&] {
        return warning("unsupported",
                       std::string("these random numbers are not a GPU's, because the emulator "
                                   "lacks ") +
                           lacking,
                       {place},
                       "They have the right distribution. For the same values, use a GPU.");
    });
}
