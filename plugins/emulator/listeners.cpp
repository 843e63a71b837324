// Hands each event to every check and count that listens for it.
#include "checks/absent_blocks.h"
#include "checks/api_use.h"
#include "checks/bad_values.h"
#include "checks/early_starts.h"
#include "checks/history.h"
#include "checks/host_memory.h"
#include "checks/locks.h"
#include "checks/lost_output.h"
#include "checks/missing_waits.h"
#include "checks/ordering.h"
#include "checks/origins.h"
#include "checks/provenance.h"
#include "checks/proxy_fences.h"
#include "checks/races.h"
#include "checks/restricts.h"
#include "checks/timeline.h"
#include "checks/unfinished_copies.h"
#include "debugger/debugger.h"
#include "engine/grid.h"
#include "engine/report.h"
#include "engine/settings.h"
#include "performance/counts.h"
#include "performance/estimator.h"
#include "performance/overlaps.h"
#include "performance/schedule.h"
#include "runtime/call.h"

#include <emulator/abi.h>
#include <nlohmann/json.hpp>

namespace gpulab::emulator {
namespace {

constexpr const char* debugger_variable = "GPULAB_DEBUGGER";

// None knows of another. They share what History, Ordering and Timeline keep. Where several would
// see a mistake, the first explains it best.
using AllChecks =
    std::tuple<HostMemory, Races, AbsentBlocks, UnfinishedCopies, ProxyFences, EarlyStarts,
               Restricts, Locks, BadValues, Origins, MissingWaits, LostOutput, ApiUse>;

struct Listeners {
    AllChecks checks;
    Counter counter;
    Overlaps overlaps;
    Estimator estimator;
    Schedule schedule{estimator.gpu()};
    Provenance provenance;
    debug::Debugger debugger;
    bool has_lab_resumed = false;
};

Listeners& listeners() {
    static auto* instance = new Listeners;
    return *instance;
}

template <class Happened, class... Some>
void tell(Happened& event, Some&... some) {
    const auto tell_one = [&](auto& listener) {
        if constexpr (requires { listener.on(event); }) {
            listener.on(event);
        }
    };
    (tell_one(some), ...);
}

template <class Happened>
void tell_checks(Happened& event) {
    std::apply([&](auto&... checks) { tell(event, checks...); }, listeners().checks);
}

// For those that need only the access, and give nothing back.
template <class Check>
void tell_of_access(Check& check, const Access& access, Area& area) {
    if constexpr (requires {
                      { check.on(access, area) } -> std::same_as<void>;
                  }) {
        check.on(access, area);
    }
}

// Host code may go on using a window of memory until the next event.
std::atomic<std::uint64_t> event_count = 1;

struct HostWindow {
    Region region;
    std::uint64_t event_count = 0;
    bool allows_writes = false;
};
constinit thread_local HostWindow host_windows[8];

struct Dispatch {
    template <class Happened>
    void operator()(const Happened& event) const {
        event_count.store(event_count.load(std::memory_order_relaxed) + 1,
                          std::memory_order_relaxed);
        Listeners& all = listeners();
        tell(event, all.provenance); // first, as it may change what the others see
        if (is_debugged) {
            tell(event, all.debugger);
        }
        const bool is_checking =
            settings.checks != Checks::none || std::is_same_v<Happened, RunStarts>;
        if (is_checking || settings.is_counting || settings.estimate_steps != 0) {
            tell(event, timeline());
        }
        if (is_checking) {
            tell(event, ordering());
            prepare(event);
            tell_checks(event);
        } else {
            tell(event, std::get<ApiUse>(all.checks));
        }
        if (settings.is_counting) {
            tell(event, all.counter, all.overlaps);
        }
        if (settings.estimate_steps != 0) {
            start_estimate_afresh(event);
            tell(event, all.estimator, all.schedule);
        }
        tell(event, areas());
    }

    // A lab may run its variant several times. The last is taken to be the one that it times.
    static void start_estimate_afresh(const LabResumes& event) {
        listeners().has_lab_resumed |= !event.has_allocated;
    }
    static void start_estimate_afresh(const WorkStarts& /*event*/) {
        if (Listeners& all = listeners(); std::exchange(all.has_lab_resumed, false)) {
            const RunStarts start;
            tell(start, all.estimator, all.schedule);
        }
    }
    static void start_estimate_afresh(const auto& /*event*/) {}

    static void prepare(const GridStarts& event) {
        history.start_launch(std::min(timeline().settled(), history.now()),
                             event.launch.shape.is_cooperative);
        RecordTable::forgotten = std::min(timeline().settled_for_host(), history.now());
    }
    static void prepare(const MemoryReused& event) {
        History::forget(*areas().global_area(event.memory), event.memory);
    }
    static void prepare(const HostMemoryRegistered& event) {
        host_zone = host_zone.joined(event.buffer);
    }
    static void prepare(const auto& /*event*/) {}
};

void on_conflict(const Conflict& conflict) {
    tell_checks(conflict);
}

// The lanes' atomics happen one after another, and each may pass on what its thread has published.
void follow_strong(const Access& access, Area& area) {
    ordering().note_site(access);
    hardware::for_each_lane(access.lanes, [&](int lane) {
        for (const bool writes : {false, true}) {
            if (writes ? access.action == Action::store || (access.changing >> lane & 1) != 0
                       : access.reads()) {
                LaneAccess one{access, area, static_cast<unsigned>(lane), writes};
                const Record met = history.add(one, on_conflict);
                ordering().follow(one, met);
            }
        }
    });
}

} // namespace

void notify(const Event& event) {
    std::visit(Dispatch{}, event);
}

void notify(const KernelEvent& event) {
    std::visit(Dispatch{}, event);
}

void check_access(const Access& access) try {
    Listeners& all = listeners();
    if (is_debugged) [[unlikely]] {
        all.debugger.on(access);
        if (settings.checks == Checks::none) {
            return;
        }
    }
    Area& area = areas().area_of(*access.memory);
    std::apply([&](auto&... checks) { (tell_of_access(checks, access, area), ...); }, all.checks);
    const Lanes undefined = std::get<BadValues>(all.checks)
                                .on(access, area, std::get<Origins>(all.checks).on(access, area));
    if (access.strength.is_strong) {
        follow_strong(access, area);
    } else if (undefined == 0) {
        history.add_plain(access, area, on_conflict);
    } else {
        Access harmless = access;
        harmless.changing &= ~undefined;
        history.add_plain(harmless, area, on_conflict);
    }
} catch (const std::bad_alloc&) {
    throw Fault{error("machine", "the emulator has no memory left to check " + access.memory->name,
                      {}, "Raise `ulimit -v`, or check a smaller problem."),
                cudaErrorMemoryAllocation, FaultKind::machine};
}

void reach_statement(const Warp& warp, std::uint32_t number) {
    listeners().debugger.reach(warp, number);
}

void show_finding(const Finding& finding) {
    listeners().debugger.on(finding);
}

std::uint32_t add_debug_tables(const char* json) {
    return *json != '\0' && std::getenv(debugger_variable) != nullptr ? debug::read_tables(json)
                                                                      : 0;
}

void follow_values(const Flow& flow, const Warp& warp) {
    std::get<BadValues>(listeners().checks).on(flow, warp);
}

void count_access(const Access& access) {
    if (access.block.grid().is_timed()) {
        listeners().estimator.blocks().add(access);
    } else {
        listeners().counter.on(access);
    }
}

void choose_gpu(const nlohmann::json& figures) {
    listeners().estimator.choose_gpu(figures);
}

bool start_estimate(const Launch& launch) {
    return settings.estimate_steps != 0 && listeners().estimator.start(launch);
}

void time_step(const Op& op, const Warp& warp) {
    listeners().estimator.blocks().step(op, warp);
}

std::uint64_t end_sample(std::uint64_t steps) {
    return listeners().estimator.end_sample(steps);
}

void end_estimate(const Launch& launch, std::uint64_t real_steps) {
    if (Listeners& all = listeners(); settings.estimate_steps != 0) {
        const Estimate& estimate = all.estimator.end(real_steps);
        all.schedule.add_kernel(launch.kernel->name, estimate.ns);
        if (settings.is_counting) {
            all.counter.add_estimate(estimate_json(all.estimator.gpu(), estimate), real_steps != 0);
        }
    }
}

nlohmann::json estimate() {
    const Listeners& all = listeners();
    const Estimate* main = settings.estimate_steps != 0 ? all.estimator.main_estimate() : nullptr;
    if (main == nullptr) {
        return nullptr;
    }
    nlohmann::json json = estimate_json(all.estimator.gpu(), *main);
    json["microseconds"] = std::round(all.schedule.end_ns()) / 1000;
    json["is_sampled"] = all.estimator.has_sampled();
    json["has_read_device_size"] = coverage.has_read_device_size;
    json["launches_left_out"] = coverage.launches_left_out;
    return json;
}

void check_host_access(Region range, std::uint32_t flags, const void* code) {
    const bool writes = (flags & GPULAB_EMULATOR_WRITES) != 0;
    HostWindow& window =
        host_windows[reinterpret_cast<std::uintptr_t>(code) / 4 % std::size(host_windows)];
    const bool is_known = window.event_count == event_count.load(std::memory_order_relaxed) &&
                          window.region.holds(range) && (window.allows_writes || !writes);
    const bool needs_checks = settings.checks != Checks::none && range.size != 0 &&
                              (!is_known || (!writes && *range.data() == poison));
    if (!needs_checks && !listeners().provenance.is_following()) {
        return;
    }
    const std::lock_guard lock(runtime_mutex());
    HostAccess access{range, writes, (flags & GPULAB_EMULATOR_STRONG) != 0,
                      (flags & GPULAB_EMULATOR_RANGE) == 0, code};
    listeners().provenance.on(access);
    if (needs_checks) {
        constexpr std::size_t page = 4096;
        access.buffer = buffer_near(range.start);
        access.window =
            access.buffer ? Region(*access.buffer) : Region(range.start / page * page, page);
        tell_checks(access);
        window = {access.window, event_count, writes};
    }
}

nlohmann::json profile() {
    nlohmann::json json = listeners().counter.profile();
    json["overlaps"] = listeners().overlaps.pairs();
    json["timeline"] = listeners().schedule.spans();
    if (const std::uint64_t copies = listeners().overlaps.copies(); copies != 0) {
        json["counts"][count_name(Count::overlapping_copies)] = copies;
    }
    return json;
}

nlohmann::json provenance() {
    return listeners().provenance.summary();
}

} // namespace gpulab::emulator

// The program's own children must not come to the socket too.
void gpulab_emulator_meet_debugger() {
    using namespace gpulab::emulator;
    if (const char* found = std::getenv(debugger_variable)) {
        const std::string socket = found;
        unsetenv(debugger_variable);
        is_debugged = true;
        listeners().debugger.start(socket.c_str());
    }
}
