// Finds a use of memory that an asynchronous copy or product may still be using.
//
// Such work is over for a thread only once the thread has waited for it, or comes after one that
// has. That holds whenever the data really moves.
#pragma once

#include "areas.h"
#include "async_copy.h"

namespace gpulab::emulator {

class UnfinishedCopies {
public:
    void on(const Access& access, Area& area) {
        if (access.async != AsyncKind::none || !blocks_.empty()) {
            check(access, area);
        }
    }
    void on(const GroupCommitted& event);
    void on(const GroupsAwaited& event);
    void on(const PhasesStart& event) { barriers_.erase(event.barrier); }
    void on(const Arrival& event);
    void on(const PhaseEnds& event);
    void on(const PhasePassed& event);
    void on(const BlockResumes& event) { running_ = &event.block; }
    void on(const BlockBarrier& event);
    void on(const BlockEnds& event);
    void on(const GridEnds& /*event*/) { *this = {}; }

private:
    using Copies = std::deque<std::shared_ptr<AsyncCopy>>;

    struct BlockState {
        // In its shared memory, and in global memory by its own threads. The targets come second.
        std::map<const Area*, std::array<Copies, 2>> in_memory;
        // By the warp that started them, while it may yet wait for them.
        std::map<unsigned, std::vector<std::weak_ptr<AsyncCopy>>> open;
    };

    void check(const Access& access, Area& area);
    template <class Visit>
    void for_each_open(const Warp& warp, AsyncKind kind, Visit visit);

    std::map<const Block*, BlockState> blocks_;
    std::map<std::uintptr_t, std::shared_ptr<PhaseWaits>> barriers_;
    const Block* running_ = nullptr;
};

} // namespace gpulab::emulator
