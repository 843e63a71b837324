#include "early_starts.h"

#include "history.h"
#include "ordering.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {

void EarlyStarts::on(const GridStarts& event) {
    *this = {};
    ahead_ = event.launch.shape.starts_early && !event.launch.is_from_kernel
                 ? timeline().predecessor()
                 : nullptr;
    launch_ = event.launch.place;
}

void EarlyStarts::on(const BlockStarts& event) {
    waits_.erase(&event.block);
}

void EarlyStarts::on(const DependencyAwaited& event) {
    waits_[&event.warp.block].try_emplace(event.warp.index,
                                          history.stamp(event.op, event.warp.first_thread()));
}

// Strong accesses may be how the two kernels mean to talk.
void EarlyStarts::check(const Access& access, Area& area) {
    const std::map<unsigned, Record>& waits = waits_[&access.block];
    const unsigned thread = access.thread(std::countr_zero(access.lanes));
    const Place place = access.op.site->place;
    if (waits.contains(access.warp) || place.line == 0 || ordering().has_looked_since(1, thread) ||
        std::ranges::any_of(waits, [&](const auto& wait) {
            return ordering().order_of(wait.second, thread) != Order::none;
        })) {
        return;
    }
    hardware::for_each_lane(access.lanes, [&](int lane) {
        History::search(
            area, access.range(lane), ahead_->first, access.writes(),
            [&](Record earlier, bool wrote) {
                if (earlier >= ahead_->end ||
                    (access.strength.is_strong && (earlier & record::strong) != 0)) {
                    return false;
                }
                report().add_once({"missing_wait", place}, [&] {
                    const Place other = record::site_of(earlier).place;
                    return error("missing_wait",
                                 fmt::format("{}, which {} may still be {}{}: the launch{} lets "
                                             "this kernel start early",
                                             LaneAccess{access, area, static_cast<unsigned>(lane),
                                                        access.writes()}
                                                 .sentence(),
                                             ahead_->name, wrote ? "writing" : "reading", at(other),
                                             at(launch_)),
                                 {place, other, launch_},
                                 "Call cudaGridDependencySynchronize() before this access.");
                });
                return true;
            });
    });
}

} // namespace gpulab::emulator
