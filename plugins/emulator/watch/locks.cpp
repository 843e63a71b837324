#include "locks.h"

#include "areas.h"

#include "../runtime/block.h"
#include "../runtime/settings.h"

namespace gpulab::emulator {

void Locks::on(Access& access) {
    if (!access.is_atomic() || !access.writes || access.operation == GPULAB_EMULATOR_UPDATE) {
        return;
    }
    const std::pair owner(access.block, Block::thread());
    if (access.operation == GPULAB_EMULATOR_COMPARE_AND_SWAP) {
        if (access.order == __ATOMIC_RELAXED) {
            const bool is_wide =
                (access.flags & record::block_scope) == 0 && !access.area->is_shared();
            held_[owner] = {access.range.start, access.code, coverage.steps,
                            is_wide && access.block->launch().shape.blocks.volume() > 1};
        }
        return;
    }
    const auto lock = held_.extract(owner);
    // Two of the steps are this atomic's own.
    if (lock && lock.mapped().address == access.range.start &&
        coverage.steps > lock.mapped().step + 2) {
        report().add_once({"race", lock.mapped().code, access.code}, [&] {
            return warning("race",
                           access.block->thread_name() +
                               " takes a lock here, and uses memory before a fence that reaches "
                               "the lock's other holders",
                           {lock.mapped().code, access.code},
                           "It may not see what the last holder wrote. Call __threadfence() right "
                           "after taking the lock.");
        });
    }
}

void Locks::on(const Fence& fence) {
    const auto lock = held_.find({Block::running(), Block::thread()});
    if (lock != held_.end() && lock->second.step == coverage.steps &&
        !(fence.is_block_scope && lock->second.is_between_blocks)) {
        held_.erase(lock);
    }
}

} // namespace gpulab::emulator
