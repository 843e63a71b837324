// Finds a lock that is taken with atomicCAS and then used with no fence. The race that this allows
// shows only when the thread is not the first to hold the lock.
#pragma once

#include "areas.h"

#include "../engine/finding.h"

#include <unordered_map>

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
    void on(const GridEnds& event);

private:
    struct Lock {
        std::uintptr_t address;
        Place place;
        bool is_between_blocks;
        bool is_used = false; // its thread has touched memory since, and not atomically
    };

    void follow(const Access& access, const Area& area);

    // Those that no fence has followed in time, by block and thread.
    std::map<std::pair<const Block*, unsigned>, Lock> held_;

    // By its address. The mistake is certain once a second thread has taken it.
    struct Use {
        std::pair<std::uint64_t, unsigned> first_holder; // a block's rank and a thread
        bool has_others = false;
        std::optional<Finding> finding{};
    };
    std::unordered_map<std::uintptr_t, Use> uses_;
};

} // namespace gpulab::emulator
