#include "streams.h"

#include "../engine/natives.h"
#include "../engine/report.h"
#include "../engine/settings.h"
#include "call.h"
#include "capture.h"
#include "events.h"

#include <chrono>
#include <fmt/format.h>

#include <map>
#include <set>

namespace gpulab::emulator {
namespace {

struct ChildWork {
    Work work;
    bool is_tail;
};

struct Handles {
    CUstream_st legacy{.is_legacy = true};
    std::set<cudaStream_t> streams;
    std::set<cudaEvent_t> events;
    std::vector<ChildWork> children;
    unsigned long long last_id = 0;
    std::map<const void*, Place> ended_by_reset; // they are never deleted, so no new one is alike
};

Handles& handles() {
    static auto* instance = new Handles;
    return *instance;
}

// A piece of work is not done until all that it has submitted is.
void run_with_children(const Work& work) {
    if (report().sticky_error() != cudaSuccess) {
        return;
    }
    work.run();
    std::vector<ChildWork> children = std::exchange(handles().children, {});
    std::ranges::stable_partition(children, std::logical_not(), &ChildWork::is_tail);
    for (const ChildWork& child : children) {
        run_with_children(child.work);
    }
}

void refuse_if_reset(const void* handle, const char* kind) {
    if (const auto ended = handles().ended_by_reset.find(handle);
        ended != handles().ended_by_reset.end()) {
        refuse(cudaErrorContextIsDestroyed, "invalid_handle",
               fmt::format("the {} has ended with the cudaDeviceReset{}", kind, at(ended->second)),
               "Reset the device only after its last use, or create it again.", {ended->second});
    }
}

void refuse_in_kernel() {
    if (is_in_kernel()) {
        refuse(cudaErrorNotSupported, "unsupported", "a kernel cannot wait for work that it starts",
               "Launch what comes next into cudaStreamTailLaunch.");
    }
}

} // namespace

cudaStream_t create_stream(unsigned flags, int priority) {
    check_flags(flags, cudaStreamNonBlocking);
    auto* stream = new CUstream_st{flags, std::clamp(priority, greatest_priority, least_priority),
                                   Call::current().place};
    stream->id = ++handles().last_id;
    return *handles().streams.insert(stream).first;
}

void end_streams_and_events() {
    for (cudaStream_t stream : std::exchange(handles().streams, {})) {
        forget_captured(stream);
        notify(StreamDestroyed{stream});
        handles().ended_by_reset[stream] = Call::current().place;
    }
    for (cudaEvent_t event : std::exchange(handles().events, {})) {
        notify(EventDestroyed{event});
        handles().ended_by_reset[event] = Call::current().place;
    }
}

void destroy_stream(cudaStream_t stream) {
    refuse_if_reset(stream, "stream");
    if (handles().streams.erase(stream) == 0) {
        refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
               "the stream was never created, or is already destroyed",
               "Destroy each stream once, and never the default stream.");
    }
    if (!is_in_kernel()) {
        forget_captured(stream);
        notify(StreamDestroyed{stream});
    }
    delete stream;
}

cudaEvent_t create_event(unsigned flags) {
    const bool is_timed = (flags & cudaEventDisableTiming) == 0;
    check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming |
                           (is_timed ? 0 : cudaEventInterprocess));
    return *handles().events.insert(new CUevent_st{flags}).first;
}

void destroy_event(cudaEvent_t event) {
    handles().events.erase(checked(event));
    if (!is_in_kernel()) {
        forget_captured(event);
        notify(EventDestroyed{event});
    }
    delete event;
}

cudaStream_t checked(cudaStream_t stream) {
    if (stream == cudaStreamPerThread ||
        (stream == nullptr && settings.per_thread_default_stream)) {
        constinit thread_local cudaStream_t own = nullptr;
        return handles().streams.contains(own) ? own : own = create_stream(cudaStreamDefault);
    }
    if (stream == nullptr || stream == cudaStreamLegacy || stream == &handles().legacy ||
        is_in_kernel()) {
        return &handles().legacy;
    }
    if (!handles().streams.contains(stream)) {
        refuse_if_reset(stream, "stream");
        refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
               "the stream was never created, or is already destroyed",
               "Call cudaStreamCreate before its first use, and cudaStreamDestroy after its last.");
    }
    return stream;
}

cudaEvent_t checked(cudaEvent_t event) {
    if (!handles().events.contains(event)) {
        refuse_if_reset(event, "event");
        refuse(cudaErrorInvalidResourceHandle, "invalid_handle",
               "the event was never created, or is already destroyed",
               "Call cudaEventCreate before its first use, and cudaEventDestroy after its last.");
    }
    return event;
}

void submit(cudaStream_t stream, Work work) {
    if (is_in_kernel()) {
        handles().children.push_back({std::move(work), stream == cudaStreamTailLaunch});
        return;
    }
    if (capture(checked(stream), work)) {
        return;
    }
    notify(WorkStarts{checked(stream), work.name, work.place});
    run_with_children(work);
    notify(WorkEnds{});
}

void submit_callback(cudaStream_t stream, cudaHostNodeParams callback) {
    if (callback.fn == nullptr) {
        refuse(cudaErrorInvalidValue, "invalid_argument", "the function is a null pointer",
               "Pass the name of a host function.");
    }
    const auto run = [callback, place = Call::current().place] {
        running_callback = &place;
        callback.fn(callback.userData);
        running_callback = nullptr;
    };
    submit(stream, {"a callback", Call::current().place, run, cudaGraphNodeTypeHost, callback});
    // A callback often wakes the host in some way of its own, which cannot be seen from here.
    if (!is_captured(stream)) {
        wait_for(stream);
    }
}

// A kernel's own work runs in the order of its calls, which meets every wait.
void record_event(cudaEvent_t event, cudaStream_t stream) {
    if (is_in_kernel()) {
        return;
    }
    checked(event)->is_recorded = !capture_record(checked(event), checked(stream));
    event->is_from_capture = !event->is_recorded;
    if (event->is_recorded) {
        notify(EventRecorded{event, checked(stream), Call::current().place});
        event->nanoseconds =
            std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    }
}

void make_wait(cudaStream_t stream, cudaEvent_t event) {
    if (!is_in_kernel() && !capture_wait(checked(stream), checked(event))) {
        notify(StreamWaits{checked(stream), event, Call::current().place});
    }
}

bool is_captured(cudaStream_t stream) {
    return capture_of(checked(stream)) != nullptr;
}

void wait_for_event(cudaEvent_t event) {
    refuse_wait_for_captured(checked(event));
    refuse_during_capture();
    notify(HostWaits{.event = event});
}

void wait_for(cudaStream_t stream) {
    refuse_in_kernel();
    refuse_wait_for_captured(checked(stream));
    notify(HostWaits{.stream = checked(stream)});
}

void wait_for_device() {
    refuse_in_kernel();
    refuse_during_capture();
    notify(HostWaits{});
}

} // namespace gpulab::emulator
