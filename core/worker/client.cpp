#include "worker/client.h"

#include "common/errors.h"
#include "common/names.h"
#include "gate/gate.h"
#include "model/json.h"
#include "worker/cuda_build.h"
#include "worker/libraries.h"
#include "worker/outcome.h"
#include "worker/service.h"

#include <fmt/format.h>

namespace gpulab::host {

std::optional<CaseResult> result_if_unrunnable(const Case& one, const Device& device,
                                               const Catalog& catalog) {
    if (auto reason = unmet(one.needs, device.capabilities, device.identity.label)) {
        return initial_result(one, device, Status::skipped, std::move(*reason));
    }
    const std::string& backend = device.identity.kind;
    if (catalog.find_plugin(one.lab, backend) != nullptr) {
        return std::nullopt;
    }
    for (const Plugin& plugin : catalog.broken) {
        if (same_name(plugin.lab, one.lab) && plugin.backend == backend) {
            return initial_result(
                one, device, Status::error,
                fmt::format("{} is broken: {}", plugin.file.string(), plugin.fault));
        }
    }
    return initial_result(one, device, Status::skipped,
                          fmt::format("needs {}.{}.so, which was not found", one.lab, backend));
}

CaseOutcome run_in_process(const Case& one, const Device& device, const Catalog& catalog,
                           const CaseSettings& settings) {
    if (auto unrunnable = result_if_unrunnable(one, device, catalog)) {
        return {std::move(*unrunnable)};
    }
    Service service([](const char*, const Json&) {});
    service.answer(open_request(device));
    const Plugin& plugin = *catalog.find_plugin(one.lab, device.identity.kind);
    try {
        const Json answer = service.answer(run_request(one, device, plugin, settings));
        return read_answer(answer, one, device, settings, std::nullopt);
    } catch (const JobFault&) {
        throw;
    } catch (const std::exception& error) {
        return {initial_result(one, device, Status::error, std::string(cause_of(error)))};
    }
}

DeviceWorker::DeviceWorker(Device device, const Catalog& catalog, Confinement confinement)
    : device_(std::move(device)), catalog_(catalog), confinement_(std::move(confinement)) {}

DeviceWorker::~DeviceWorker() = default;

void DeviceWorker::start() {
    if (is_usable_ && process_->is_running()) {
        return;
    }
    discard();
    process_ = std::make_unique<WorkerProcess>(confinement_);
    can_time_ = process_->open(device_);
    is_usable_ = true;
}

CaseOutcome DeviceWorker::run(const Case& one, const CaseSettings& settings) {
    if (auto unrunnable = result_if_unrunnable(one, device_, catalog_)) {
        return {std::move(*unrunnable)};
    }
    if (!device_.is_emulator()) {
        build_missing_variants(catalog_, {&one, 1});
    }
    start();
    CaseSettings possible = settings;
    possible.timing = settings.timing && can_time_;
    const Plugin& plugin = *catalog_.find_plugin(one.lab, device_.identity.kind);
    process_->send(to_line(run_request(one, device_, plugin, possible)));

    is_usable_ = false;
    InterimReport interim;
    CaseOutcome outcome{initial_result(one, device_, Status::error, "")};
    try {
        const Json answer = process_->await_reply(time_limits_of(one, settings), interim);
        outcome = read_answer(answer, one, device_, settings, ceilings_);
        is_usable_ = !answer.at("end").value("broken", false);
    } catch (const ChildLost& lost) {
        read_backend_report(interim.backend, outcome);
        add_loss(outcome, lost, interim.phase, "the variant");
    } catch (const RequestFailed& error) {
        outcome.result.reason = error.what();
    } catch (const Json::exception& error) {
        outcome.result.reason = fmt::format("the plugin's reply is malformed: {}", cause_of(error));
    } catch (const std::invalid_argument& error) {
        outcome.result.reason = fmt::format("the plugin's reply is malformed: {}", error.what());
    }
    outcome.result.output = process_->take_output();
    // Only then, since the lab may use that library on the host, or in its variants for a GPU.
    if (is_failure(outcome.result.status) && !plugin.nvcc_code.empty()) {
        CaseResult& result = outcome.result;
        result.status = Status::error;
        result.findings.insert(
            result.findings.begin(),
            {.kind = "nvcc_library", .message = nvcc_code_message(plugin.nvcc_code)});
        result.reason = result.findings.front().message + "; " + result.reason;
    }
    return outcome;
}

std::optional<Ceilings> DeviceWorker::measure_ceilings() {
    start();
    if (!can_time_) {
        return std::nullopt;
    }
    try {
        ceilings_ = process_->ask({{"op", "measure_ceilings"}}, device_timeout).get<Ceilings>();
    } catch (const ChildLost& lost) {
        throw MachineError(
            fmt::format("the bandwidth test of {} {}", device_.identity.label, lost.what()));
    } catch (const RequestFailed& error) {
        // A GPU that others have nearly filled can still run small cases.
        fmt::print(stderr, "gpulab: cannot measure the ceilings of {}: {}\n",
                   device_.identity.label, error.what());
        discard();
    }
    return ceilings_;
}

std::optional<std::string> DeviceWorker::try_device() {
    start();
    try {
        process_->ask({{"op", "try_device"}}, device_timeout);
        return std::nullopt;
    } catch (const ChildLost& lost) {
        return fmt::format("the worker {}", lost.what());
    } catch (const RequestFailed& error) {
        return error.what();
    }
}

void DeviceWorker::discard() {
    is_usable_ = false;
    process_.reset();
}

DeviceWorker::Exit DeviceWorker::finish() {
    if (!process_) {
        return {0};
    }
    Exit exit;
    try {
        if (!process_->is_lost()) {
            process_->ask({{"op", "quit"}}, device_timeout);
        }
    } catch (const ChildLost& lost) {
        if (lost.ending.kind == Ending::Kind::exited) {
            exit.code = lost.ending.code;
        }
    }
    exit.output = process_->take_output();
    discard();
    return exit;
}

} // namespace gpulab::host
