// Finds a lock that is taken with atomicCAS and then used with no fence. The race that this allows
// shows only when the thread is not the first to hold the lock.
#pragma once

#include "access.h"

#include "../runtime/events.h"

#include <map>

namespace gpulab::emulator {

class Locks {
public:
    void on(Access& access);
    void on(const Fence& fence);
    void on(const GridStarts& /*event*/) { held_.clear(); }

private:
    struct Lock {
        std::uintptr_t address;
        const void* code;
        std::uint64_t step; // when it was taken
        bool is_between_blocks;
    };

    // Those that no fence has followed in time, by block and thread.
    std::map<std::pair<const Block*, unsigned>, Lock> held_;
};

} // namespace gpulab::emulator
