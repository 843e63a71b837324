#include "locks.h"

#include "../engine/block.h"
#include "../engine/report.h"

namespace gpulab::emulator {

void Locks::follow(const Access& access, const Area& area) {
    const Place place = access.op.site->place;
    hardware::for_each_lane(access.lanes, [&](int lane) {
        const std::pair owner(&access.block, access.thread(lane));
        const bool sets_word = access.strength.is_atomic && access.action != Action::update &&
                               (access.changing >> lane & 1) != 0;
        if (sets_word && access.action == Action::compare_and_swap) {
            if (!access.strength.acquires && !access.op.site->is_in_library) {
                const std::pair holder(access.block.rank(), owner.second);
                Use& use = uses_.try_emplace(access.addresses[lane], holder).first->second;
                use.has_others |= use.first_holder != holder &&
                                  (!area.is_shared || use.first_holder.first == holder.first);
                held_[owner] = {access.addresses[lane], place,
                                !access.strength.is_block_scope && !area.is_shared &&
                                    access.block.launch().shape.blocks.volume() > 1};
            }
            return;
        }
        const auto found = held_.find(owner);
        if (found == held_.end()) {
            return;
        }
        Lock& lock = found->second;
        if (!sets_word) {
            lock.is_used |= !access.strength.is_atomic;
            return;
        }
        if (lock.address == access.addresses[lane] && lock.is_used &&
            !uses_.at(lock.address).finding) {
            uses_.at(lock.address).finding =
                error("race",
                      access.block.thread_name(owner.second) +
                          " takes a lock here, and uses memory before a fence that "
                          "reaches the lock's other holders",
                      {lock.place, place},
                      "It may not see what the last holder wrote. Call __threadfence() "
                      "right after taking the lock.");
        }
        held_.erase(found);
    });
}

void Locks::on(const Fence& fence) {
    hardware::for_each_lane(held_.empty() ? 0 : fence.lanes, [&](int lane) {
        const auto lock = held_.find({&fence.block, fence.warp * hardware::warp_size + lane});
        if (lock != held_.end() && !lock->second.is_used &&
            !(fence.is_block_scope && lock->second.is_between_blocks)) {
            held_.erase(lock);
        }
    });
}

void Locks::on(const GridEnds& /*event*/) {
    for (auto& [address, use] : uses_) {
        if (use.finding && use.has_others && report().sticky_error() == cudaSuccess) {
            report().add(std::move(*use.finding));
        }
    }
    *this = {};
}

void Locks::on(const BlockStarts& event) {
    held_.erase(held_.lower_bound({&event.block, 0}), held_.lower_bound({&event.block, ~0U}));
}

} // namespace gpulab::emulator
