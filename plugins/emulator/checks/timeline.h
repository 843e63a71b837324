// Which earlier work might still be running on a GPU, as far as the program's waits can tell.
//
// The host, each stream and each event has a vector clock: for every stream, the last of its work
// that is known to have finished.
#pragma once

#include "record.h"

#include "../runtime/events.h"

#include <deque>
#include <map>

namespace gpulab::emulator {

struct PastWork {
    struct Touch {
        Region range;
        bool writes;
        bool allocates = false;
    };

    std::uint64_t number;
    std::size_t stream; // its place in the clocks
    bool is_in_default_stream;
    bool is_non_blocking;
    const char* name;
    Place place;
    Record first; // the records of its kernels start here
    Record end;
    std::vector<Touch> touches{};     // by copies; those of kernels are in History
    std::optional<Place> vain_wait{}; // before it in its stream, for an event not yet recorded
};

class Timeline {
public:
    // Null in ordinary host code.
    const PastWork* running() const { return running_; }
    // All that is not known to have finished before the running work, or before host code.
    const std::vector<const PastWork*>& unfinished();
    // All accesses before this are by work that has finished.
    Record settled();
    // The same, as far as the host and every stream can tell.
    Record settled_for_host() const;
    // What came just before the running work in its stream, unless the host has waited for that.
    const PastWork* predecessor() const;
    const PastWork* unfinished_at(Record record);
    // Where the event was recorded, unless the host has waited for all that comes before it.
    std::optional<Place> unfinished_event(cudaEvent_t event) const;

    void on(const WorkStarts& event);
    void on(const WorkEnds& event);
    void on(const Transfer& transfer);
    void on(const AllocatedInOrder& event);
    void on(const EventRecorded& event);
    void on(const StreamWaits& event);
    void on(const HostWaits& event);
    void on(const StreamDestroyed& event);
    void on(const EventDestroyed& event) { events_.erase(event.event); }
    void on(const RunStarts& /*event*/) { *this = {}; }

private:
    using Clock = std::vector<std::uint64_t>;

    struct Stream {
        cudaStream_t handle = nullptr; // null once destroyed, when a new stream may take its place
        bool is_legacy = false;
        bool is_blocking = false;
        Clock clock;
        std::deque<PastWork> work; // that the host has not waited for
        std::optional<Place> vain_wait;
    };

    struct Mark {
        Clock clock;
        Place place;
    };

    // Brings the stream's clock up to date with the waits that CUDA implies.
    Stream& enter(cudaStream_t handle);

    std::deque<Stream> streams_;
    std::map<cudaEvent_t, Mark> events_;
    Clock host_;
    std::uint64_t count_ = 0;
    PastWork* running_ = nullptr;
    unsigned depth_ = 0; // a library's work may submit more
    std::optional<std::vector<const PastWork*>> unfinished_;
};

Timeline& timeline();

} // namespace gpulab::emulator
