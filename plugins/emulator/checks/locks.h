// Finds a lock that is taken with atomicCAS and then used with no fence. The race that this allows
// shows only when the thread is not the first to hold the lock.
#pragma once

#include "areas.h"

namespace gpulab::emulator {

class Locks {
public:
    void on(const Access& access, const Area& area) {
        if (!held_.empty() || access.action == Action::compare_and_swap) {
            follow(access, area);
        }
    }
    void on(const Fence& fence);
    void on(const BlockStarts& event);
    void on(const GridEnds& /*event*/) { held_.clear(); }

private:
    struct Lock {
        std::uintptr_t address;
        Place place;
        bool is_between_blocks;
        bool is_used = false; // its thread has touched memory since
    };

    void follow(const Access& access, const Area& area);

    // Those that no fence has followed in time, by block and thread.
    std::map<std::pair<const Block*, unsigned>, Lock> held_;
};

} // namespace gpulab::emulator
