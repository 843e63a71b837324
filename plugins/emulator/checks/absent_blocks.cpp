#include "absent_blocks.h"

#include "history.h"
#include "ordering.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {

// An arrival that comes too late changes no answer.
void AbsentBlocks::report_late(const Visit& visit, const Block& owner) {
    const Place place = record::site_of(visit.record).place;
    report().add_once({"absent_block", place}, [&] {
        return finding_of(
            visit.is_to_barrier ? Severity::warning : Severity::error, "absent_block",
            fmt::format("{} {} {} of block {}, which may have ended by then",
                        visit.visitor->thread_name(record::thread_of(visit.record)),
                        visit.is_to_barrier ? "arrives at an mbarrier in"
                        : visit.writes      ? "writes"
                                            : "reads",
                        visit.area->name, owner.launch().shape.blocks.index_name(owner.rank())),
            {place},
            "A block's shared memory goes when it ends. Call cluster.sync() at the end "
            "of the kernel.");
    });
}

void AbsentBlocks::check(const Access& access, const Area& area) {
    const Block& owner = *access.memory->owner;
    const unsigned thread = access.thread(std::countr_zero(access.lanes));
    const Visit visit{history.stamp(access.op, thread), &access.block, &area, access.writes(),
                      access.is_to_barrier};
    if (!ordering().has_heard_from_others(thread)) {
        report().fail(
            {error("absent_block",
                   fmt::format("{} {} {} of block {}, which may not have started yet",
                               access.block.blame(thread), access.writes() ? "writes" : "reads",
                               area.name, owner.launch().shape.blocks.index_name(owner.rank())),
                   {access.op.site->place},
                   "Call cluster.sync() before the first use of another block's shared memory. "
                   "__syncthreads() waits only within a block.")});
    } else if (owner.has_ended()) {
        report_late(visit, owner);
    } else {
        visits_[&owner].insert_or_assign(
            {access.block.rank_in_cluster(), access.warp, access.is_to_barrier}, visit);
    }
}

void AbsentBlocks::on(const BlockEnds& event) {
    const auto visits = visits_.extract(&event.block);
    if (!visits || !event.has_ended) {
        return;
    }
    for (const auto& [key, visit] : visits.mapped()) {
        bool is_awaited = false;
        for (unsigned thread = 0;
             !is_awaited && thread < event.block.launch().shape.threads.volume();
             thread += hardware::warp_size) {
            is_awaited = ordering().order_of(visit.record, thread) != Order::none;
        }
        if (!is_awaited) {
            report_late(visit, event.block);
        }
    }
}

} // namespace gpulab::emulator
