#include "unfinished_copies.h"

#include "history.h"
#include "ordering.h"

#include "../engine/block.h"
#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

// For each side of each piece of memory. The oldest are forgotten.
constexpr std::size_t most_copies = 1024;

const char* name_of_work(AsyncKind kind) {
    return kind == AsyncKind::product ? "wgmma"
           : kind == AsyncKind::copy  ? "asynchronous copy"
                                      : "bulk copy";
}

std::string advice_on_waiting(const AsyncCopy& copy, unsigned starter, const LaneAccess& access) {
    const bool is_own = &copy.block == &access.whole.block &&
                        copy.warp * hardware::warp_size + starter == access.thread();
    if (copy.writes && access.writes && access.whole.async != AsyncKind::none) {
        return "Each copy that is under way needs a buffer of its own. Start fewer ahead, or add a "
               "stage.";
    }
    if (copy.ends_with_phase()) {
        return "Wait first for the phase of the mbarrier with which it ends. That phase must "
               "expect the bytes of all its copies.";
    }
    const char* const wait = copy.kind == AsyncKind::product ? "wgmma.wait_group"
                             : copy.kind == AsyncKind::copy
                                 ? "__pipeline_wait_prior or cp.async.wait_group"
                             : copy.writes ? "cp.async.bulk.wait_group, with no .read"
                                           : "cp.async.bulk.wait_group.read";
    return fmt::format(
        "{} with {}{}. The number in a wait is how many of the latest groups may go on.",
        copy.is_committed(starter) ? "Let its thread wait for it first,"
                                   : "Commit it to a group, and wait for that",
        wait, is_own ? "" : ", and put a barrier after the wait");
}

Finding explain_unfinished(const AsyncCopy& copy, unsigned starter, Record wait,
                           const LaneAccess& access) {
    const Place started = copy.op.site->place,
                waited = wait != 0 ? record::site_of(wait).place : Place();
    const unsigned waiter = record::thread_of(wait);
    const bool is_in_warp =
        wait != 0 && ordering().block_of(wait) == access.whole.block.rank() &&
        waiter / hardware::warp_size == access.whole.warp &&
        access.whole.block.launch().shape.threads.volume() <= hardware::warp_size;
    return error(
        "unfinished_copy",
        fmt::format("{}, which the {}{} may still be {}: {}", access.sentence(),
                    name_of_work(copy.kind), at(started), copy.writes ? "writing" : "reading",
                    wait == 0 ? "nothing has waited for it"
                              : fmt::format("{} waits for it{}, but no barrier follows that wait",
                                            access.whole.block.launch().thread_name(
                                                ordering().block_of(wait), waiter),
                                            at(waited))),
        {access.place(), started, waited},
        wait == 0 ? advice_on_waiting(copy, starter, access)
        : copy.ends_with_phase()
            ? "Let every thread that uses the buffer wait for the mbarrier, or put a barrier after "
              "the wait."
            : fmt::format("A wait holds only for the thread that makes it. Put a {} after it.",
                          is_in_warp ? "__syncwarp()" : "__syncthreads()"));
}

// To store the value that a copy is bringing does no harm.
void check_against(const AsyncCopy& copy, const Access& access, Area& area) {
    hardware::for_each_lane(
        access.writes() && !access.reads() && copy.writes ? access.changing : access.lanes,
        [&](int lane) {
            const std::optional<unsigned> starter = copy.starter_of(access.range(lane), lane);
            if (!starter || report().sticky_error() != cudaSuccess) {
                return;
            }
            if (const auto [is_over, wait] =
                    copy.status(*starter, access.block, access.thread(lane));
                !is_over) {
                report().fail({explain_unfinished(
                    copy, *starter, wait,
                    {access, area, static_cast<unsigned>(lane), access.writes()})});
            }
        });
}

} // namespace

// A library's own kernel is taken to be right. Once memory is written again, the copies that were
// over there no longer matter.
void UnfinishedCopies::check(const Access& access, Area& area) {
    if (access.op.site->place.line == 0) {
        return;
    }
    std::array<Copies, 2>& sides =
        blocks_[area.is_shared ? access.memory->owner : &access.block].in_memory[&area];
    const auto [lowest, highest] =
        std::ranges::minmax(std::span(access.addresses, hardware::warp_size));
    const Region hull(lowest, highest - lowest + access.bytes);
    const unsigned thread = access.thread(std::countr_zero(access.lanes));
    for (Copies& copies : std::span(sides).subspan(access.writes() ? 0 : 1)) {
        std::erase_if(copies, [&](const std::shared_ptr<AsyncCopy>& copy) {
            if (!copy->hull.overlaps(hull)) {
                return false;
            }
            const bool is_over = copy->is_all_over(access.block, thread);
            if (!is_over) {
                check_against(*copy, access, area);
            }
            return access.writes() &&
                   (is_over ||
                    (&copy->op == &access.op && hull.holds(copy->hull) && copy->unawaited() == 0));
        });
    }
    if (access.async != AsyncKind::none) {
        Copies& copies = sides[access.writes() ? 1 : 0];
        blocks_[&access.block].open[access.warp].push_back(
            copies.emplace_back(std::make_shared<AsyncCopy>(access)));
        if (copies.size() > most_copies) {
            copies.pop_front();
        }
    }
}

template <class Visit>
void UnfinishedCopies::for_each_open(const Warp& warp, AsyncKind kind, Visit visit) {
    if (blocks_.empty()) {
        return;
    }
    std::erase_if(blocks_[&warp.block].open[warp.index],
                  [&](const std::weak_ptr<AsyncCopy>& known) {
                      const std::shared_ptr<AsyncCopy> copy = known.lock();
                      if (copy != nullptr && copy->kind == kind) {
                          visit(*copy);
                      }
                      return copy == nullptr || copy->unawaited() == 0 ||
                             (copy->kind == AsyncKind::bulk_load && copy->ends_with_phase());
                  });
}

void UnfinishedCopies::on(const GroupCommitted& event) {
    for_each_open(event.warp, event.kind, [&](AsyncCopy& copy) { copy.commit(event.warp.lanes); });
}

void UnfinishedCopies::on(const GroupsAwaited& event) {
    for_each_open(event.warp, event.kind, [&](AsyncCopy& copy) { copy.await(event); });
}

void UnfinishedCopies::on(const Arrival& event) {
    if (event.ending != AsyncKind::none) {
        std::shared_ptr<PhaseWaits>& barrier = barriers_[event.barrier];
        barrier = barrier != nullptr ? barrier : std::make_shared<PhaseWaits>();
        for_each_open(event.warp, event.ending,
                      [&](AsyncCopy& copy) { copy.end_with_phase(event.lanes, barrier); });
    }
}

void UnfinishedCopies::on(const PhaseEnds& event) {
    if (const auto barrier = barriers_.find(event.barrier); barrier != barriers_.end()) {
        barrier->second->phases.emplace_back();
    }
}

void UnfinishedCopies::on(const PhasePassed& event) {
    const auto barrier = barriers_.find(event.barrier);
    if (barrier != barriers_.end() && barrier->second->phases.size() > 1) {
        barrier->second->phases.end()[-2].push_back(
            {history.stamp(event.op, event.warp.thread(std::countr_zero(event.lanes))),
             &event.warp.block});
    }
}

void UnfinishedCopies::on(const BlockBarrier& /*event*/) {
    if (blocks_.empty()) {
        return;
    }
    for (auto& [area, sides] : blocks_[running_].in_memory) {
        for (Copies& copies : sides) {
            std::erase_if(copies,
                          [&](const auto& copy) { return copy->unawaited_in(*running_) == 0; });
        }
    }
}

// A GPU mostly finishes a store in time, but never writes a product's sums without a wait.
void UnfinishedCopies::on(const BlockEnds& event) {
    const auto state = blocks_.extract(&event.block);
    if (!state || !event.has_ended) {
        return;
    }
    for (const auto& [area, sides] : state.mapped().in_memory) {
        for (const std::shared_ptr<AsyncCopy>& copy : sides[0]) {
            if (copy->kind < AsyncKind::bulk_store || copy->unawaited() == 0) {
                continue;
            }
            const bool is_product = copy->kind == AsyncKind::product;
            const Place place = copy->op.site->place;
            report().add_once({"unfinished_copy", place}, [&] {
                return finding_of(
                    is_product ? Severity::error : Severity::warning, "unfinished_copy",
                    fmt::format("{} ends without waiting for this {}",
                                event.block.blame(copy->warp * hardware::warp_size +
                                                  std::countr_zero(copy->unawaited())),
                                name_of_work(copy->kind)),
                    {place},
                    is_product
                        ? "Its sums are there only after wgmma.commit_group and wgmma.wait_group 0."
                        : "A block's shared memory goes when it ends. Commit the copy, and wait "
                          "with "
                          "cp.async.bulk.wait_group.read 0.");
            });
        }
    }
}

} // namespace gpulab::emulator
