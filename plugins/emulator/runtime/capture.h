// Stream capture: a captured stream runs nothing, and its work becomes the nodes of a graph.
// All of these are for a call of the runtime API, and take streams that were checked.
#pragma once

#include "graph.h"

#include <map>
#include <thread>

namespace gpulab::emulator {

struct Capture {
    unsigned long long id;
    cudaGraph_t graph;
    bool owns_graph;
    cudaStream_t origin;
    cudaStreamCaptureMode mode;
    std::thread::id thread;
    Place begun_at;
    bool is_invalid = false;
    // For each captured stream, what its next node depends on.
    std::map<cudaStream_t, Nodes> last_nodes{};
    std::map<cudaEvent_t, Nodes> events{};
};

inline constinit thread_local cudaStreamCaptureMode thread_capture_mode =
    cudaStreamCaptureModeGlobal;

// A null `graph` stands for a new one.
void begin_capture(cudaStream_t stream, cudaStreamCaptureMode mode, cudaGraph_t graph = nullptr,
                   Nodes after = {});
cudaGraph_t end_capture(cudaStream_t stream);
// Null if the stream is not captured.
Capture* capture_of(cudaStream_t stream);
bool is_captured(cudaEvent_t event);
// For a stream or an event that is destroyed.
void forget_captured(cudaStream_t stream);
void forget_captured(cudaEvent_t event);

// Each returns false, and does nothing, if the stream is not captured.
bool capture(cudaStream_t stream, const Operation& operation);
bool capture(cudaStream_t stream, const Work& work);
bool capture_record(cudaEvent_t event, cudaStream_t stream);
// A stream that waits for a captured event is captured from then on.
bool capture_wait(cudaStream_t stream, cudaEvent_t event);

// What a call would submit to the stream that it is given, after that call's checks.
Operation operation_of(const std::function<void(cudaStream_t)>& call);

// These refuse what a capture does not allow, which also spoils that capture.
void refuse_wait_for_captured(cudaStream_t stream);
void refuse_wait_for_captured(cudaEvent_t event);
void refuse_wait_for_device();
void refuse_graph_launch(cudaStream_t stream);
// For a call that only a relaxed capture allows.
void refuse_during_capture();

// These spoil nothing.
void refuse_if_capture_has_ended(cudaEvent_t event);
void refuse_question_about(cudaStream_t stream);

} // namespace gpulab::emulator
