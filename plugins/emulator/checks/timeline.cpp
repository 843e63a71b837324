#include "timeline.h"

#include "history.h"

#include "../runtime/streams.h"

namespace gpulab::emulator {
namespace {

// Beyond these, the oldest work of a stream counts as finished, and further rows of a copy go
// unseen.
constexpr std::size_t longest_queue = 64;
constexpr std::size_t most_touches = 256;

void join(std::vector<std::uint64_t>& clock, const std::vector<std::uint64_t>& other) {
    clock.resize(std::max(clock.size(), other.size()));
    std::ranges::transform(other, clock, clock.begin(), std::ranges::max);
}

bool has_passed(const std::vector<std::uint64_t>& clock, const PastWork& work) {
    return work.stream < clock.size() && work.number <= clock[work.stream];
}

} // namespace

Timeline::Stream& Timeline::enter(cudaStream_t handle) {
    auto found = std::ranges::find(streams_, handle, &Stream::handle);
    if (found == streams_.end()) {
        found = std::ranges::find_if(
            streams_, [](const Stream& old) { return old.handle == nullptr && old.work.empty(); });
    }
    Stream& stream = found != streams_.end() ? *found : streams_.emplace_back();
    stream.handle = handle;
    stream.is_legacy = handle->is_legacy;
    stream.is_blocking = (handle->flags & cudaStreamNonBlocking) == 0;
    join(stream.clock, host_);
    // The default stream and the blocking streams wait for each other.
    for (const Stream& other : streams_) {
        if (stream.is_blocking && other.is_blocking && stream.is_legacy != other.is_legacy) {
            join(stream.clock, other.clock);
        }
    }
    unfinished_.reset();
    return stream;
}

void Timeline::on(const WorkStarts& event) {
    if (depth_++ != 0) {
        return;
    }
    Stream& stream = enter(event.stream);
    const std::size_t place =
        std::ranges::find(streams_, event.stream, &Stream::handle) - streams_.begin();
    stream.clock.resize(std::max(stream.clock.size(), place + 1));
    stream.clock[place] = ++count_;
    if (stream.work.size() == longest_queue) {
        stream.work.pop_front();
    }
    const Record first = history.next_epoch();
    running_ = &stream.work.emplace_back(PastWork{count_,
                                                  place,
                                                  stream.is_legacy,
                                                  !stream.is_blocking,
                                                  event.name,
                                                  event.place,
                                                  first,
                                                  first,
                                                  {},
                                                  stream.vain_wait});
}

void Timeline::on(const WorkEnds& /*event*/) {
    if (running_ != nullptr && --depth_ == 0) {
        running_->end = history.next_epoch();
        running_ = nullptr;
        unfinished_.reset();
    }
}

// Pageable memory is copied before the call returns, so only CUDA's own memory can be in flight.
void Timeline::on(const Transfer& transfer) {
    for (const auto& touch : {PastWork::Touch{transfer.to, true}, {transfer.from, false}}) {
        if (running_ != nullptr && running_->touches.size() < most_touches &&
            touch.range.size != 0 && areas().global_area(touch.range) != nullptr) {
            running_->touches.push_back(touch);
        }
    }
}

void Timeline::on(const AllocatedInOrder& event) {
    running_->touches.push_back({event.memory, true, true});
}

const PastWork* Timeline::predecessor() const {
    const std::deque<PastWork>& work = streams_[running_->stream].work;
    return work.size() > 1 ? &work.end()[-2] : nullptr;
}

void Timeline::on(const EventRecorded& event) {
    events_[event.event] = {enter(event.stream).clock, event.place};
}

void Timeline::on(const StreamWaits& event) {
    Stream& stream = enter(event.stream);
    const auto mark = events_.find(event.event);
    if (mark == events_.end()) {
        stream.vain_wait = event.place;
    } else {
        stream.vain_wait.reset();
        join(stream.clock, mark->second.clock);
    }
}

void Timeline::on(const HostWaits& event) {
    if (running_ != nullptr) { // a library's own wait
        return;
    }
    if (event.stream != nullptr) {
        join(host_, enter(event.stream).clock);
    } else if (event.event != nullptr) {
        const auto mark = events_.find(event.event);
        join(host_, mark == events_.end() ? Clock() : mark->second.clock);
    } else {
        for (Stream& stream : streams_) {
            join(host_, stream.clock);
            stream.vain_wait.reset();
        }
    }
    for (Stream& stream : streams_) {
        while (!stream.work.empty() && has_passed(host_, stream.work.front())) {
            stream.work.pop_front();
        }
    }
    unfinished_.reset();
}

void Timeline::on(const StreamDestroyed& event) {
    const auto stream = std::ranges::find(streams_, event.stream, &Stream::handle);
    if (stream != streams_.end()) {
        stream->handle = nullptr;
        stream->vain_wait.reset();
    }
}

const std::vector<const PastWork*>& Timeline::unfinished() {
    if (!unfinished_) {
        const Clock& clock = running_ != nullptr ? streams_[running_->stream].clock : host_;
        unfinished_.emplace();
        for (const Stream& stream : streams_) {
            for (auto work = stream.work.rbegin();
                 work != stream.work.rend() && !has_passed(clock, *work); ++work) {
                unfinished_->push_back(&*work);
            }
        }
        std::ranges::sort(*unfinished_, {}, &PastWork::number);
    }
    return *unfinished_;
}

Record Timeline::settled_for_host() const {
    Record first = history.now();
    for (const Stream& stream : streams_) {
        first = stream.work.empty() ? first : std::min(first, stream.work.front().first);
    }
    return first;
}

Record Timeline::settled() {
    return unfinished().empty() ? history.next_epoch() : unfinished().front()->first;
}

const PastWork* Timeline::unfinished_at(Record record) {
    const auto work = std::ranges::upper_bound(unfinished(), record, {}, &PastWork::end);
    return work != unfinished().end() && (*work)->first <= record ? *work : nullptr;
}

std::optional<Place> Timeline::unfinished_event(cudaEvent_t event) const {
    const auto mark = events_.find(event);
    const auto comes_before = [&](const Stream& stream) {
        return !stream.work.empty() && has_passed(mark->second.clock, stream.work.front());
    };
    const bool is_unfinished = mark != events_.end() && std::ranges::any_of(streams_, comes_before);
    return is_unfinished ? std::optional(mark->second.place) : std::nullopt;
}

Timeline& timeline() {
    static auto* instance = new Timeline;
    return *instance;
}

} // namespace gpulab::emulator
