#include "worker/service.h"

#include "model/json.h"
#include "worker/libraries.h"
#include "worker/solution_service.h"

namespace gpulab::host {

namespace {

const gpulab_plugin& plugin_of(const Json& request) {
    // A plugin built outside this tree finds the emulator's library only if it is already loaded.
    if (request.at("backend") == "emulator") {
        load_backend("emulator");
    }
    return load_plugin(request.at("plugin").get<std::string>());
}

Json describe_plugin(const Json& request) {
    std::string nvcc_code;
    if (request.at("backend") == "emulator") {
        load_backend("emulator");
        nvcc_code = load_and_find_nvcc_code(request.at("plugin").get<std::string>());
    }
    return {{"lab", collect_reply(plugin_of(request).describe)}, {"nvcc_code", nvcc_code}};
}

// Uses the device's memory and runs a kernel of the backend's own, which is known to be right.
bool try_device(const gpulab_device& device) {
    void* memory = nullptr;
    if (device.allocate(4, &memory) != GPULAB_OK || device.fill(memory, 0, 4) != GPULAB_OK ||
        device.synchronize() != GPULAB_OK) {
        throw std::runtime_error(device.last_error());
    }
    device.release(memory);
    return true;
}

Json run_plugin(const Json& request, const gpulab_host& host) {
    const gpulab_plugin& plugin = plugin_of(request);
    const std::string text = to_line(request.at("request"));
    return collect_reply(
        [&](const gpulab_reply* reply) { plugin.run(text.c_str(), &host, reply); });
}

// The solution's process has the device, keeps the phases and takes the times.
Json judge_solution(const Json& request, const CallSolution& call) {
    const Mirror mirror(call);
    gpulab_host host{.size = sizeof(gpulab_host),
                     .enter_phase = [](void*, std::int32_t) {},
                     .measure = [](void*, std::int32_t, gpulab_work, void*,
                                   double*) -> gpulab_status { return GPULAB_ERROR; }};
    Mirror::offer_to(host);
    return run_plugin(request, host);
}

} // namespace

Service::Service(Notify notify, CallSolution call)
    : notify_(std::move(notify)), call_(std::move(call)) {}

Service::~Service() = default;

Json Service::answer(const Json& request) {
    const auto op = request.at("op").get<std::string>();
    if (op == "list_devices") {
        return collect_reply(load_backend(request.at("backend").get<std::string>()).list_devices);
    }
    if (op == "describe") {
        return describe_plugin(request);
    }
    if (op == "libraries") {
        return load_libraries(request.at("files").get<std::vector<std::string>>());
    }
    if (op == "plan") {
        const std::string text = to_line(request.at("request"));
        return collect_reply(
            [&](const gpulab_reply* reply) { plugin_of(request).plan(text.c_str(), reply); });
    }
    if (op == "open") {
        return open_device(request);
    }
    if (op == "measure_ceilings" && backend_ != nullptr) {
        return measure_ceilings();
    }
    if (op == "try_device" && backend_ != nullptr) {
        return try_device(*backend_->device);
    }
    if (op == "run" && backend_ != nullptr) {
        return run_case(request);
    }
    if (op == "judge") {
        return judge_solution(request, call_);
    }
    if (op == "begin_solution" && backend_ != nullptr) {
        solution_ = std::make_unique<SolutionService>(*backend_, request, notify_);
        return true;
    }
    if (op == "end_solution" && solution_) {
        return std::exchange(solution_, nullptr)->finish();
    }
    if (solution_) {
        return solution_->answer(request);
    }
    throw std::logic_error("the worker cannot " + op);
}

// Replies whether the device can be timed.
Json Service::open_device(const Json& request) {
    const auto kind = request.at("backend").get<std::string>();
    const gpulab_backend& backend = load_backend(kind);
    if (backend.open(request.at("index").get<std::int32_t>()) != GPULAB_OK) {
        throw std::runtime_error(backend.device->last_error());
    }
    backend_ = &backend;
    return backend.time_once != nullptr;
}

Json Service::measure_ceilings() const {
    return collect_reply([&](const gpulab_reply* reply) {
        if (backend_->measure_ceilings(reply) != GPULAB_OK) {
            throw std::runtime_error(backend_->device->last_error());
        }
    });
}

// Replies with the plugin's `outcome`, the backend's `end` and the `time`.
Json Service::run_case(const Json& request) const {
    plugin_of(request); // so that a plugin which does not load begins no case
    CaseHost context{*backend_, notify_, request.at("is_peer").get<bool>(),
                     request.at("uses_wall_clock").get<bool>()};
    read_optional(request, "earlier_ms", context.earlier_ms);
    context.begin_case(request.at("begin"));
    Json answer;
    answer["outcome"] = run_plugin(request, {sizeof(gpulab_host), backend_->device, &context,
                                             CaseHost::enter_phase, CaseHost::measure});
    answer["end"] = collect_reply(backend_->end_case);
    if (context.time) {
        answer["time"] = *context.time;
    }
    return answer;
}

} // namespace gpulab::host
