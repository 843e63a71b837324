#include "capture.h"

#include "call.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

namespace gpulab::emulator {
namespace {

std::list<Capture>& captures() {
    static auto* instance = new std::list<Capture>;
    return *instance;
}

Capture* capture_of(cudaEvent_t event) {
    const auto found = std::ranges::find_if(
        captures(), [&](const Capture& each) { return each.events.contains(event); });
    return found == captures().end() ? nullptr : &*found;
}

[[noreturn]] void spoil(Capture& capture, cudaError_t code, const std::string& why,
                        const char* advice) {
    capture.is_invalid = true;
    refuse(code, "invalid_argument", why, advice, {capture.begun_at});
}

void refuse_if_spoilt(const Capture& capture) {
    if (capture.is_invalid) {
        refuse(cudaErrorStreamCaptureInvalidated, "invalid_argument",
               fmt::format("an earlier error has spoilt the capture that began{}",
                           at(capture.begun_at)),
               "Check the result of each call since cudaStreamBeginCapture.", {capture.begun_at});
    }
}

// Whether the default stream would have to wait for one of its streams.
bool blocks_default_stream(const Capture& capture) {
    return std::ranges::any_of(capture.last_nodes, [](const auto& stream) {
        return (stream.first->flags & cudaStreamNonBlocking) == 0;
    });
}

// The capture that the stream's next work goes into.
Capture* capture_for_work(cudaStream_t stream) {
    for (Capture& each : captures()) {
        if (each.last_nodes.contains(stream)) {
            refuse_if_spoilt(each);
            return &each;
        }
        if (stream->is_legacy && blocks_default_stream(each)) {
            spoil(each, cudaErrorStreamCaptureImplicit,
                  fmt::format("it uses the default stream during the capture that began{}",
                              at(each.begun_at)),
                  "Name the captured stream in each launch, and use the Async calls with it.");
        }
    }
    return nullptr;
}

bool is_joined(const Capture& capture) {
    std::set<cudaGraphNode_t> reached;
    for (Nodes open = capture.last_nodes.at(capture.origin); !open.empty();) {
        cudaGraphNode_t node = open.back();
        open.pop_back();
        if (reached.insert(node).second) {
            open.insert(open.end(), checked(node)->after.begin(), node->after.end());
        }
    }
    return std::ranges::all_of(capture.last_nodes, [&](const auto& stream) {
        return std::ranges::all_of(stream.second,
                                   [&](cudaGraphNode_t node) { return reached.contains(node); });
    });
}

Capture take(Capture& capture) {
    const auto place = std::ranges::find(captures(), &capture, [](Capture& each) { return &each; });
    Capture taken = std::move(capture);
    captures().erase(place);
    return taken;
}

void discard_graph(const Capture& capture) {
    if (capture.owns_graph) {
        destroy_graph(capture.graph);
    }
}

} // namespace

void begin_capture(cudaStream_t stream, cudaStreamCaptureMode mode, cudaGraph_t graph,
                   Nodes after) {
    if (stream->is_legacy) {
        refuse(cudaErrorStreamCaptureUnsupported, "invalid_argument",
               "the default stream cannot be captured",
               "Create a stream with cudaStreamCreate, and capture that.");
    }
    if (const Capture* running = capture_of(stream)) {
        refuse(cudaErrorIllegalState, "invalid_argument", "the stream is already being captured",
               "Call cudaStreamEndCapture first.", {running->begun_at});
    }
    static unsigned long long last_id = 0;
    captures().push_back({++last_id, graph != nullptr ? graph : create_graph(), graph == nullptr,
                          stream, mode, std::this_thread::get_id(), Call::current().place});
    captures().back().last_nodes[stream] = std::move(after);
}

cudaGraph_t end_capture(cudaStream_t stream) {
    Capture* running = capture_of(stream);
    if (running == nullptr) {
        refuse(cudaErrorIllegalState, "invalid_argument", "the stream is not being captured",
               "Call cudaStreamBeginCapture on it first.");
    }
    if (running->origin != stream) {
        spoil(*running, cudaErrorStreamCaptureUnmatched, "the capture began in another stream",
              "End it in the stream that cudaStreamBeginCapture was given.");
    }
    const Capture ended = take(*running);
    if (ended.mode != cudaStreamCaptureModeRelaxed && ended.thread != std::this_thread::get_id()) {
        discard_graph(ended);
        refuse(cudaErrorStreamCaptureWrongThread, "invalid_argument",
               "the capture began in another thread",
               "End it in that thread, or begin it with cudaStreamCaptureModeRelaxed.",
               {ended.begun_at});
    }
    if (!ended.is_invalid && is_joined(ended)) {
        return ended.graph;
    }
    discard_graph(ended);
    refuse_if_spoilt(ended);
    refuse(cudaErrorStreamCaptureUnjoined, "invalid_argument",
           "another stream has captured work that this one does not wait for",
           "Record an event after that work, and let this stream wait for it with "
           "cudaStreamWaitEvent.",
           {ended.begun_at});
}

Capture* capture_of(cudaStream_t stream) {
    const auto found = std::ranges::find_if(
        captures(), [&](const Capture& each) { return each.last_nodes.contains(stream); });
    return found == captures().end() ? nullptr : &*found;
}

void forget_captured(cudaStream_t stream) {
    if (Capture* running = capture_of(stream); running != nullptr && running->origin == stream) {
        discard_graph(take(*running));
    } else if (running != nullptr) {
        running->last_nodes.erase(stream);
    }
}

void forget_captured(cudaEvent_t event) {
    for (Capture& each : captures()) {
        each.events.erase(event);
    }
}

bool capture(cudaStream_t stream, const Operation& operation) {
    Capture* running = capture_for_work(stream);
    if (running != nullptr) {
        Nodes& last = running->last_nodes[stream];
        last = {add_node(checked(running->graph), last, operation)};
    }
    return running != nullptr;
}

bool capture(cudaStream_t stream, const Work& work) {
    return capture_for_work(stream) != nullptr &&
           capture(stream,
                   Operation{work.type, work.name,
                             [work](cudaStream_t into) { submit(into, work); }, work.parameters});
}

bool capture_record(cudaEvent_t event, cudaStream_t stream) {
    Capture* running = capture_for_work(stream);
    forget_captured(event);
    if (running != nullptr) {
        running->events[event] = running->last_nodes[stream];
    }
    return running != nullptr;
}

bool capture_wait(cudaStream_t stream, cudaEvent_t event) {
    Capture* of_stream = capture_for_work(stream);
    Capture* of_event = capture_of(event);
    if (of_event == nullptr) {
        if (of_stream != nullptr && event->is_from_capture) {
            of_stream->is_invalid = true;
        }
        refuse_if_capture_has_ended(event);
        if (of_stream != nullptr && event->is_recorded) {
            spoil(*of_stream, cudaErrorStreamCaptureIsolation,
                  "a captured stream waits for an event from outside the capture",
                  "Wait before the capture begins, or pass cudaEventWaitExternal.");
        }
        return of_stream != nullptr;
    }
    if (stream->is_legacy) {
        spoil(*of_event, cudaErrorStreamCaptureImplicit,
              "the default stream waits for a captured event",
              "Let a stream from cudaStreamCreate wait for it.");
    }
    if (of_stream != nullptr && of_stream != of_event) {
        spoil(*of_stream, cudaErrorStreamCaptureMerge,
              "the stream and the event are in different captures",
              "Begin the capture in one stream only. Others join it by waiting for its events.");
    }
    Nodes& last = of_event->last_nodes[stream];
    for (cudaGraphNode_t node : of_event->events[event]) {
        if (std::ranges::find(last, node) == last.end()) {
            last.push_back(node);
        }
    }
    return true;
}

Operation operation_of(const std::function<void(cudaStream_t)>& call) {
    const std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> stream(
        create_stream(cudaStreamNonBlocking), destroy_stream);
    begin_capture(stream.get(), cudaStreamCaptureModeRelaxed);
    call(stream.get());
    const Nodes& nodes = capture_of(stream.get())->graph->nodes;
    return nodes.empty() ? Operation() : nodes.front()->operation;
}

void refuse_wait_for_captured(cudaStream_t stream) {
    if (Capture* running = capture_for_work(stream)) {
        spoil(
            *running, cudaErrorStreamCaptureUnsupported,
            "the stream is being captured, so its work has not run",
            "Wait after cudaGraphLaunch, and not between the beginning and the end of a capture.");
    }
}

bool is_captured(cudaEvent_t event) {
    return capture_of(event) != nullptr;
}

void refuse_wait_for_captured(cudaEvent_t event) {
    if (Capture* running = capture_of(event)) {
        spoil(*running, cudaErrorCapturedEvent,
              "the event was recorded in a stream that is being captured",
              "Record it before or after cudaGraphLaunch.");
    }
    refuse_if_capture_has_ended(event);
}

void refuse_if_capture_has_ended(cudaEvent_t event) {
    if (event->is_from_capture && !is_captured(event)) {
        refuse(cudaErrorInvalidValue, "invalid_handle",
               "the event was last recorded in a capture, and a launch of the graph does not "
               "record it",
               "Record it before or after cudaGraphLaunch, or capture it with "
               "cudaEventRecordExternal.");
    }
}

void refuse_question_about(cudaStream_t stream) {
    if (stream->is_legacy && std::ranges::any_of(captures(), blocks_default_stream)) {
        refuse(cudaErrorStreamCaptureImplicit, "invalid_argument",
               "it asks about the default stream during a capture", "Name the captured stream.");
    }
}

void refuse_graph_launch(cudaStream_t stream) {
    if (Capture* running = capture_of(stream)) {
        spoil(*running, cudaErrorStreamCaptureUnsupported, "the stream is being captured",
              "Capture the graph's work again, or add it with cudaGraphAddChildGraphNode.");
    }
}

void refuse_wait_for_device() {
    for (Capture& each : captures()) {
        if (each.thread == std::this_thread::get_id()) {
            spoil(each, cudaErrorStreamCaptureUnsupported,
                  fmt::format("it is called during the capture that began{}", at(each.begun_at)),
                  "Call it before cudaStreamBeginCapture or after cudaStreamEndCapture.");
        }
    }
}

// A GPU also refuses other threads in the global mode, but whether they meet a capture is chance.
void refuse_during_capture() {
    for (Capture& each : captures()) {
        if (each.thread == std::this_thread::get_id() &&
            each.mode != cudaStreamCaptureModeRelaxed &&
            thread_capture_mode != cudaStreamCaptureModeRelaxed) {
            spoil(each, cudaErrorStreamCaptureUnsupported,
                  fmt::format("it is called during the capture that began{}", at(each.begun_at)),
                  "Call it before cudaStreamBeginCapture or after cudaStreamEndCapture.");
        }
    }
}

} // namespace gpulab::emulator
