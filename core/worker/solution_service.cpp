#include "worker/solution_service.h"

#include "model/json.h"
#include "worker/mailbox.h"
#include "worker/protocol.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace gpulab::host {

namespace {

void* pointer_in(const Json& object) {
    return std::bit_cast<void*>(object.at("address").get<std::uintptr_t>());
}

} // namespace

SolutionService* SolutionService::current = nullptr;

// A solution cannot skip its way past a case, and its metrics are shown nowhere.
const gpulab_variant_services SolutionService::services{
    .size = sizeof(gpulab_variant_services),
    .scratch = [](std::uint64_t bytes) { return current->next_scratch(bytes); },
    .copy = [](void* to, const void* from, std::uint64_t bytes) -> gpulab_status {
        return bytes == 0 ? GPULAB_OK : current->device_.copy(to, from, bytes);
    },
    .at_case_end = [](void (*clean_up)()) { current->clean_ups_.push_back(clean_up); },
    .metric = [](const char*, double) {},
    .skip = [](const char* reason) { services.error(reason); },
    .error = [](const char* reason) { current->failure_ = current->failure_.value_or(reason); },
    .warn =
        [](const char* kind, const char* message, const char* advice) {
            std::vector<Finding>& warnings = current->warnings_;
            if (std::ranges::find(warnings, message, &Finding::message) == warnings.end()) {
                warnings.push_back(
                    {FindingKind::from_outside(kind), message, advice, Severity::warning});
            }
        },
};

// Global constructors run in a phase of their own, so that a message can name them.
SolutionService::SolutionService(const gpulab_backend& backend, const Json& request, Notify notify)
    : device_(*backend.device), notify_(std::move(notify)), host_{backend, notify_} {
    current = this;
    host_.begin_case(request.at("begin"));
    notify_("phase", Phase::loading);
    void* module = dlopen(request.at("module").get<std::string>().c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module == nullptr ? nullptr : dlsym(module, "gpulab_module_solve");
    notify_("phase", Phase::lab);
    if (entry == nullptr) {
        machine_fault_ = fmt::format("the solution does not load: {}", dlerror());
    }
    solve_ = reinterpret_cast<decltype(solve_)>(entry);
}

void SolutionService::require_ok(gpulab_status status) const {
    if (status != GPULAB_OK) {
        throw std::runtime_error(device_.last_error());
    }
}

// Its memory is null if there is no room.
SolutionService::Allocation SolutionService::allocate(std::string_view location,
                                                      std::uint64_t bytes) const {
    if (location == "pageable") {
        return {{std::malloc(bytes), std::free}, bytes, false};
    }
    const bool is_on_device = location == "device";
    void* memory = nullptr;
    const gpulab_status status =
        (is_on_device ? device_.allocate : device_.allocate_pinned)(bytes, &memory);
    require_ok(status == GPULAB_OUT_OF_MEMORY ? GPULAB_OK : status);
    return {{status == GPULAB_OK ? memory : nullptr,
             is_on_device ? device_.release : device_.release_pinned},
            bytes,
            is_on_device};
}

// Between the mailbox and an allocation.
void SolutionService::copy(void* to, const void* from, std::uint64_t bytes) const {
    const void* theirs = to == mailbox().data() ? from : to;
    if (std::prev(allocations_.upper_bound(theirs))->second.is_on_device) {
        require_ok(device_.copy(to, from, bytes));
    } else {
        std::memcpy(to, from, bytes);
    }
}

void* SolutionService::next_scratch(std::uint64_t bytes) try {
    if (scratch_in_use_ == scratch_.size()) {
        Allocation block = allocate("device", std::max<std::uint64_t>(bytes, 1));
        if (!block.memory) {
            machine_fault_ = fmt::format("the device has no room for {} bytes of scratch", bytes);
            return nullptr;
        }
        block.bytes = bytes;
        require_ok(device_.fill(block.memory.get(), GPULAB_POISON_WORD, bytes));
        // The solution may use it from a stream that does not wait for the default one.
        require_ok(device_.synchronize());
        scratch_.push_back(std::move(block));
    }
    const Allocation& block = scratch_[scratch_in_use_++];
    if (block.bytes != bytes) {
        throw std::logic_error(
            fmt::format("solve asked for {} bytes of scratch in one call, and {} in another",
                        block.bytes, bytes));
    }
    return block.memory.get();
} catch (const std::exception& error) {
    services.error(error.what());
    return nullptr;
}

void SolutionService::drop_kept_state() {
    for (; !clean_ups_.empty(); clean_ups_.pop_back()) {
        clean_ups_.back()();
    }
    scratch_.clear();
}

gpulab_status SolutionService::start(void* problem) {
    current->scratch_in_use_ = 0;
    current->solve_(&services, problem);
    return current->failure_ ? GPULAB_ERROR : GPULAB_OK;
}

Json SolutionService::solve(const Json& request) {
    struct alignas(256) Chunk {
        std::byte bytes[256];
    };
    const auto bytes = request.at("bytes").get<std::size_t>();
    std::vector<Chunk> problem(bytes / sizeof(Chunk) + 1);
    std::memcpy(problem.data(), mailbox().data(), bytes);
    std::vector<gpulab_array> arrays;
    for (const Json& array : request.at("arrays")) {
        arrays.push_back({array.at("name").get_ref<const std::string&>().c_str(), pointer_in(array),
                          array.at("bytes"), array.at("item_bytes"), array.at("is_output")});
    }
    // A timed call follows a checked one with the same problem, and keeps what that has set up.
    const bool timing = request.at("timing").get<bool>();
    if (!timing) {
        drop_kept_state();
    }
    for (const Allocation& block : scratch_) {
        require_ok(device_.fill(block.memory.get(), GPULAB_POISON_WORD, block.bytes));
    }
    require_ok(device_.synchronize());

    const gpulab_backend& backend = host_.backend;
    if (backend.begin_solve != nullptr) {
        const gpulab_problem described{problem.data(), bytes, arrays.data(), arrays.size()};
        backend.begin_solve(&described);
    }
    CaseHost::enter_phase(&host_, GPULAB_PHASE_VARIANT);
    // A student's code may synchronise or use any stream, which only the wall clock sees.
    double median_ms = 0;
    const gpulab_status status =
        timing ? CaseHost::measure(&host_, GPULAB_TIMING_WALL, start, problem.data(), &median_ms)
               : start(problem.data());
    if (machine_fault_) {
        return {{"machine_fault", *machine_fault_}};
    }
    if (failure_) {
        throw std::runtime_error(*failure_);
    }
    const std::string timer_error = status == GPULAB_OK ? "" : device_.last_error();
    require_ok(device_.synchronize());
    if (status != GPULAB_OK) {
        return {{"machine_fault", timer_error}};
    }
    CaseHost::enter_phase(&host_, GPULAB_PHASE_LAB);
    if (backend.end_solve != nullptr) {
        backend.end_solve();
    }
    return timing ? Json{{"time", host_.time.value_or(Time())}} : Json::object();
}

Json SolutionService::answer(const Json& request) {
    if (machine_fault_) {
        return {{"machine_fault", *machine_fault_}};
    }
    const auto op = request.at("op").get<std::string>();
    if (op == "solve") {
        return solve(request);
    }
    if (op == "free_bytes") {
        return device_.free_bytes();
    }
    const auto bytes = request.at("bytes").get<std::uint64_t>();
    if (op == "allocate") {
        Allocation allocation = allocate(request.at("location").get<std::string>(), bytes);
        const void* memory = allocation.memory.get();
        allocations_.emplace(memory, std::move(allocation));
        return reinterpret_cast<std::uintptr_t>(memory);
    }
    if (op == "fill") {
        require_ok(device_.fill(pointer_in(request), request.at("word"), bytes));
    } else if (op == "write") {
        copy(pointer_in(request), mailbox().data(), bytes);
    } else {
        copy(mailbox().data(), pointer_in(request), bytes);
    }
    return true;
}

Json SolutionService::finish() {
    drop_kept_state();
    allocations_.clear();
    Json end = collect_reply(host_.backend.end_case);
    end["solution_warnings"] = warnings_;
    return end;
}

} // namespace gpulab::host
