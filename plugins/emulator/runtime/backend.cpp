// The emulator as the host's worker sees it.
#include "../engine/hardware.h"
#include "../engine/report.h"
#include "../engine/settings.h"
#include "call.h"
#include "events.h"
#include "registry.h"

#include <backend.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <set>

namespace gpulab::emulator {
namespace {

using Json = nlohmann::json;

std::string failure;
// Outputs and scratch memory, which the lab poisons. It only copies to its inputs.
std::set<const void*> filled;
bool is_in_solve = false;   // of a student
bool has_allocated = false; // since the last wait

void send(const gpulab_reply* reply, const Json& json) {
    reply->send(reply->context, dump(json).c_str());
}

int device_count() {
    const char* text = std::getenv("GPULAB_EMULATOR_DEVICES");
    return text == nullptr
               ? 1
               : static_cast<int>(std::clamp(std::strtol(text, nullptr, 10), 1L, 1024L));
}

void list_devices(const gpulab_reply* reply) {
    hardware::select_device_of_labs();
    Json devices = Json::array();
    for (int index = 0; index < device_count(); ++index) {
        devices.push_back(
            {{"index", index},
             {"name", "gpulab emulator"},
             {"uuid", fmt::format("emulator-{}", index)},
             {"pci", ""},
             {"driver", ""},
             {"kind", "emulator"},
             {"compute_capability", hardware::generation().architecture / 10.0},
             {"cooperative_launch", true},
             {"max_threads_per_block", hardware::max_threads_per_block},
             {"shared_memory_per_block", hardware::generation().shared_per_block_opt_in},
             {"memory", hardware::memory},
             {"multiprocessors", hardware::multiprocessors}});
    }
    send(reply, {{"state", "ready"}, {"reason", ""}, {"devices", devices}});
}

gpulab_status open_device(int32_t index) {
    if (index < 0 || index >= device_count()) {
        failure = fmt::format(
            "there is no emulator {}; GPULAB_EMULATOR_DEVICES sets how many there are", index);
        return GPULAB_ERROR;
    }
    hardware::select_device_of_labs();
    return GPULAB_OK;
}

template <Use use>
gpulab_status allocate_buffer(uint64_t bytes, void** memory) {
    *memory = allocate(bytes, use);
    has_allocated = true;
    if (*memory == nullptr) {
        failure =
            fmt::format("the emulator cannot allocate {} bytes, with {} free", bytes, free_bytes());
        return GPULAB_OUT_OF_MEMORY;
    }
    return GPULAB_OK;
}

void release_buffer(void* memory) {
    const std::lock_guard lock(runtime_mutex());
    if (const std::optional<Buffer> buffer =
            buffer_near(reinterpret_cast<std::uintptr_t>(memory))) {
        filled.erase(memory);
        release(*buffer);
    }
}

// A solution can make this copy too, through gpulab::copy.
gpulab_status copy(void* to, const void* from, uint64_t bytes) {
    const std::lock_guard lock(runtime_mutex());
    const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(to));
    notify(HostWaits{});
    if (buffer ? buffer->holds({to, bytes}) &&
                     (buffer->use != Use::lab || filled.contains(buffer->data()))
               : is_in_solve) {
        notify(Transfer{{to, bytes}, {from, bytes}});
    }
    if (bytes != 0) {
        std::memmove(to, from, bytes);
    }
    return GPULAB_OK;
}

gpulab_status fill(void* memory, uint32_t word, uint64_t bytes) {
    const std::lock_guard lock(runtime_mutex());
    filled.insert(memory);
    notify(Transfer{{memory, bytes}, {}});
    auto* words = static_cast<uint32_t*>(memory);
    std::memcpy(std::fill_n(words, bytes / sizeof word, word), &word, bytes % sizeof word);
    return GPULAB_OK;
}

gpulab_status digest(const void* memory, uint64_t bytes, uint64_t* hash) {
    *hash = std::hash<std::string_view>{}({static_cast<const char*>(memory), bytes});
    return GPULAB_OK;
}

gpulab_status synchronize() {
    const std::lock_guard lock(runtime_mutex());
    notify(LabResumes{std::exchange(has_allocated, false)});
    notify(HostWaits{});
    check_margins();
    if (report().sticky_error() != cudaSuccess) {
        failure = one_line(report().verdict()->finding);
        return GPULAB_ERROR;
    }
    return GPULAB_OK;
}

void begin_case(const char* request) {
    constexpr std::uint64_t steps_of_a_sample = 1'000'000;
    const Json json = Json::parse(request);
    const std::lock_guard lock(runtime_mutex());
    const bool is_unchecked = json.value("unchecked", false);
    const bool is_checked =
        !is_unchecked && (json.value("watch", false) || has_always_checked_file());
    settings = {.in_case = true,
                .checks = is_checked ? Checks::all : Checks::none,
                .are_checks_chosen = is_unchecked,
                .is_counting = json.value("profile", false),
                .is_replay = json.value("replay", false),
                .estimate_steps = json.contains("gpu") ? steps_of_a_sample : 0,
                .longest_launch = json.value("longest_launch", Settings().longest_launch),
                .seed = json.value("seed", std::uint64_t{0}),
                .order = json.value("order", std::uint64_t{0}),
                .step_limit = json.value("step_limit", Settings().step_limit)};
    hardware::select_device_of_labs();
    if (json.contains("gpu")) {
        choose_gpu(json["gpu"]);
    }
    if (json.value("at_size_of_gpu", false)) {
        hardware::multiprocessors = json["gpu"].at("multiprocessors");
        hardware::set_residents(json["gpu"].at("resident_threads"),
                                json["gpu"].at("resident_blocks"));
    }
    coverage = {};
    is_in_solve = false;
    report().clear();
    last_error() = cudaSuccess;
    notify(RunStarts{});
}

const char* status_of(FaultKind kind) {
    constexpr const char* names[] = {"failed", "crashed", "timeout", "error"};
    return names[static_cast<int>(kind)];
}

Json case_json() {
    const std::vector<Finding> findings = report().findings();
    const Counts& counts = report().counts;
    Json json = {{"findings", findings},
                 {"warnings", Json::array()},
                 {"counts",
                  {{"launches", counts.launches},
                   {"steps", coverage.all_steps},
                   {"kernel_ns", coverage.kernel_time.count()}}}};
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::warning) {
            json["warnings"].push_back(one_line(finding));
        }
    }
    if (const std::optional<Fault> fault = report().verdict()) {
        json["fault"] = {{"status", status_of(fault->kind)}, {"reason", one_line(fault->finding)}};
    }
    return json;
}

void watch_case(const gpulab_reply* reply) {
    report().on_new_finding = [reply](const Finding&) { send(reply, case_json()); };
    report().on_progress = [reply] { send(reply, case_json()); };
}

void end_case(const gpulab_reply* reply) {
    const std::lock_guard lock(runtime_mutex());
    report().on_new_finding = nullptr;
    report().on_progress = nullptr;
    check_margins();
    notify(RunEnds{});
    Json json = case_json();
    if (settings.is_counting) {
        json["profile"] = profile();
    }
    if (Json whole = estimate(); !whole.is_null()) {
        json["estimate"] = std::move(whole);
    }
    if (Json origins = provenance(); !origins.is_null()) {
        json["provenance"] = std::move(origins);
    }
    send(reply, json);
}

void begin_solve(const gpulab_problem* problem) {
    const std::lock_guard lock(runtime_mutex());
    is_in_solve = true;
    notify(SolveStarts{*problem});
}

void end_solve() {
    const std::lock_guard lock(runtime_mutex());
    is_in_solve = false;
    notify(SolveEnds{});
}

constexpr gpulab_device device_functions = {
    .size = sizeof(gpulab_device),
    .allocate = allocate_buffer<Use::lab>,
    .release = release_buffer,
    .copy = copy,
    .fill = fill,
    .digest = digest,
    .synchronize = synchronize,
    .free_bytes = free_bytes,
    .last_error = [] { return failure.c_str(); },
    .allocate_pinned = allocate_buffer<Use::lab_pinned>,
    .release_pinned = release_buffer,
};

} // namespace
} // namespace gpulab::emulator

const gpulab_backend gpulab_backend_entry = {
    .list_devices = gpulab::emulator::list_devices,
    .open = gpulab::emulator::open_device,
    .device = &gpulab::emulator::device_functions,
    .begin_case = gpulab::emulator::begin_case,
    .end_case = gpulab::emulator::end_case,
    .watch_case = gpulab::emulator::watch_case,
    .begin_solve = gpulab::emulator::begin_solve,
    .end_solve = gpulab::emulator::end_solve,
};
