#include "missing_waits.h"

#include "history.h"
#include "ordering.h"
#include "timeline.h"

#include "../engine/debug_info.h"
#include "../engine/report.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

// One of the two uses of the memory.
struct Usage {
    const PastWork* work; // null for host code
    bool writes;
    Place instruction{};          // unknown for a copy
    const char* change = nullptr; // "frees" or "allocating", if it does that

    std::string name() const { return work == nullptr ? "host code" : work->name; }
    Place place() const { return instruction == Place() ? work->place : instruction; }
};

std::string cause_and_advice(const Usage& later, const PastWork& earlier, std::string& advice) {
    if (later.work == nullptr) {
        advice = earlier.is_in_default_stream
                     ? "Call cudaDeviceSynchronize() between the two."
                     : "Call cudaStreamSynchronize on that stream between the two.";
        return "the host has not waited for it";
    }
    if (later.work->vain_wait) {
        advice = "Call cudaEventRecord before cudaStreamWaitEvent: a wait is only for what was "
                 "recorded before it.";
        return fmt::format("the wait{} is for an event that was not yet recorded",
                           at(*later.work->vain_wait));
    }
    if (later.work->is_in_default_stream || earlier.is_in_default_stream) {
        advice = "Put both in the same stream: name it as the fourth value between <<< and >>>, "
                 "and use the Async calls.";
        return "a non-blocking stream and the default stream do not wait for each other";
    }
    advice = "Put both in the same stream. Or call cudaEventRecord after the first, and "
             "cudaStreamWaitEvent before the second.";
    return "their streams do not wait for each other";
}

// Two that only write may be meant to, as when a benchmark throws its results away.
void report_overlap(const Area& area, const Usage& later, const Usage& earlier) {
    const bool is_harmless = later.writes && earlier.writes && later.work != nullptr &&
                             later.change == nullptr && earlier.change == nullptr;
    Report::Key key{"missing_wait", later.work != nullptr ? later.work->place : later.place(),
                    earlier.work->place};
    if (is_harmless && report().has(key)) {
        return;
    }
    key.is_harmless = is_harmless;
    report().add_once(key, [&] {
        std::string advice;
        const std::string cause = cause_and_advice(later, *earlier.work, advice);
        return finding_of(
            is_harmless ? Severity::warning : Severity::error, "missing_wait",
            fmt::format("{} {} {} while {}{} may still be {} it: {}", later.name(),
                        later.change != nullptr ? later.change
                        : later.writes          ? "writes"
                                                : "reads",
                        area.name, earlier.name(), at(earlier.work->place),
                        earlier.change != nullptr ? earlier.change
                        : earlier.writes          ? "writing"
                                                  : "reading",
                        cause),
            {later.place(), later.work != nullptr ? later.work->place : Place(),
             earlier.work->place, earlier.place(),
             later.work != nullptr ? later.work->vain_wait.value_or(Place()) : Place()},
            advice);
    });
}

// Returns the part of `window` around the range that no unfinished copy is in the way of.
Region check_against_copies(const Area& area, Region range, const Usage& use, Region window) {
    for (const PastWork* work : timeline().unfinished()) {
        for (const PastWork::Touch& touch : work->touches) {
            if (!touch.writes && !use.writes) {
                continue;
            }
            window = window.beside(touch.range, range.start);
            if (touch.range.overlaps(range)) {
                report_overlap(area, use,
                               {work, touch.writes, {}, touch.allocates ? "allocating" : nullptr});
            }
        }
    }
    return window;
}

void check_against_kernels(Area& area, Region range, const Usage& use) {
    if (timeline().unfinished().empty()) {
        return;
    }
    History::search(area, range, timeline().settled(), use.writes, [&](Record record, bool wrote) {
        const PastWork* work = timeline().unfinished_at(record);
        if (work != nullptr) {
            report_overlap(area, use, {work, wrote, record::site_of(record).place});
        }
        return work != nullptr;
    });
}

} // namespace

void MissingWaits::check(const Access& access, Area& area) {
    const PastWork* const work = timeline().running();
    if (std::exchange(area.clear_for_work, work->number) != work->number) {
        area.clear_of_copies = {};
    }
    if (area.clear_of_copies[access.writes() ? 1 : 0].size == area.size) {
        return;
    }
    for (const bool writes : {false, true}) {
        Region& clear = area.clear_of_copies[writes ? 1 : 0];
        hardware::for_each_lane(
            (writes ? access.writes() : access.reads()) && clear.size != area.size ? access.lanes
                                                                                   : 0,
            [&](int lane) {
                if (!clear.holds(access.range(lane))) {
                    clear = check_against_copies(area, access.range(lane),
                                                 {work, writes, access.op.site->place}, area);
                }
            });
    }
}

void MissingWaits::on(const Conflict& conflict) {
    const LaneAccess& access = conflict.access;
    if (ordering().is_in_launch(conflict.earlier) ||
        (conflict.earlier & access.record & record::strong) != 0) {
        return;
    }
    if (const PastWork* work = timeline().unfinished_at(conflict.earlier)) {
        report_overlap(access.area, {timeline().running(), access.writes, access.place()},
                       {work, conflict.earlier_wrote, record::site_of(conflict.earlier).place});
    }
}

void MissingWaits::on(const Transfer& transfer) {
    if (timeline().running() == nullptr || timeline().unfinished().empty()) {
        return;
    }
    for (const auto& [range, writes] : {std::pair(transfer.from, false), {transfer.to, true}}) {
        if (Area* area = range.size != 0 ? areas().global_area(range) : nullptr) {
            check_against_copies(*area, range, {timeline().running(), writes}, {});
            check_against_kernels(*area, range, {timeline().running(), writes});
        }
    }
}

void MissingWaits::on(const FreedInOrder& event) {
    const Usage use{timeline().running(), true, {}, "frees"};
    if (Area* area = areas().global_area(event.memory)) {
        check_against_copies(*area, event.memory, use, {});
        check_against_kernels(*area, event.memory, use);
    }
}

void MissingWaits::on(HostAccess& access) {
    Area* area = access.buffer && access.buffer->host_may_touch()
                     ? areas().known_area(*access.buffer)
                     : nullptr;
    if (area == nullptr || timeline().unfinished().empty()) {
        return;
    }
    // The host is polling a flag, which is a wait of its own.
    if (access.is_strong) {
        notify(HostWaits{});
        return;
    }
    const Usage use{timeline().running(), access.writes, access.code};
    access.window = check_against_copies(*area, access.range, use, access.window);
    check_against_kernels(*area, access.range, use);
    // What lies ahead is searched once, for all the accesses that a loop is about to make.
    const Region ahead(access.range.start,
                       std::min<std::size_t>(area->end() - access.range.start, 1024));
    History::search(*area, ahead, timeline().settled(), access.writes, [&](Record record, bool) {
        access.window = timeline().unfinished_at(record) != nullptr ? Region() : access.window;
        return access.window.size == 0;
    });
    if (std::max({area->writes.latest(), area->strong_writes.latest(), area->reads.latest()}) !=
        0) {
        access.window = access.window.holds(ahead) ? ahead : Region();
    }
}

// Whoever calls `solve` may read an output in host memory at once.
void MissingWaits::on(const LabResumes& /*event*/) {
    const auto is_host_output = [](const PastWork::Touch& touch) {
        const std::optional<Buffer> buffer = buffer_near(touch.range.start);
        return touch.writes && buffer && buffer->use == Use::lab_pinned;
    };
    for (const PastWork* work : timeline().unfinished()) {
        if (std::ranges::any_of(work->touches, is_host_output)) {
            report().add(
                error("missing_wait",
                      fmt::format(
                          "solve returns while {}{} may still be writing its output in host memory",
                          work->name, at(work->place)),
                      {work->place},
                      "Before solve returns, call cudaStreamSynchronize on each stream, or "
                      "cudaDeviceSynchronize()."));
            return;
        }
    }
}

// A GPU answers cudaErrorNotReady, which a program that looks at the result may be prepared for.
void MissingWaits::on(const TimeRead& event) {
    if (const std::optional<Place> record = timeline().unfinished_event(event.event)) {
        report().add(finding_of(
            event.is_result_ignored ? Severity::error : Severity::warning, "missing_wait",
            fmt::format("cudaEventElapsedTime is called while the event recorded{} may "
                        "not have happened yet",
                        at(*record)),
            {event.place, *record}, "Call cudaEventSynchronize on that event first."));
    }
}

} // namespace gpulab::emulator
