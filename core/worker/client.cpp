#include "worker/client.h"

#include "common/errors.h"
#include "common/names.h"
#include "gate/gate.h"
#include "model/json.h"
#include "process/interrupt.h"
#include "worker/outcome.h"
#include "worker/protocol.h"
#include "worker/service.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

TimeLimits limits_of(const Case& one, const CaseSettings& settings) {
    const std::chrono::milliseconds minute = std::chrono::minutes(1);
    return {settings.verify_timeout.value_or(std::max(10 * one.timeout, minute)), one.timeout};
}

CaseResult lost_result(const Case& one, const Device& device, const WorkerLost& lost,
                       bool in_variant) {
    const std::string reason =
        fmt::format("{} {}", in_variant ? "the variant" : "the lab's set-up or check", lost.what());
    if (lost.ending.kind == Ending::Kind::timed_out) {
        const char* option = in_variant ? "--timeout" : "--verify-timeout";
        return unrun_result(one, device, Status::timeout,
                            fmt::format("{}; {} allows more", reason, option));
    }
    const bool crashed = lost.ending.kind == Ending::Kind::signalled;
    return unrun_result(one, device, crashed ? Status::crashed : Status::error, reason);
}

// A program that checks its CUDA calls exits at a fault, and one that does not may wait for ever.
void add_early_findings(const Json& findings, CaseOutcome& outcome) {
    const CaseResult lost = outcome.result;
    read_findings(findings, outcome);
    if (lost.status == Status::timeout && findings.contains("fault")) {
        outcome.result.status = lost.status;
        outcome.result.reason = lost.reason + "; before that, " + outcome.result.reason;
    }
}

} // namespace

CaseResult unrun_result(const Case& one, const Device& device, Status status, std::string reason) {
    CaseResult result;
    result.id = one.id;
    result.lab = one.lab;
    result.variant = one.variant;
    result.role = one.role;
    result.params = one.params;
    for (const auto& [name, value] : one.given) {
        result.given.push_back(name);
    }
    result.device = device.identity;
    result.status = status;
    result.reason = std::move(reason);
    result.may_skip = one.may_skip;
    return result;
}

std::optional<CaseResult> refusal(const Case& one, const Device& device, const Catalog& catalog) {
    if (auto reason = unmet(one.needs, device.capabilities, device.identity.label)) {
        return unrun_result(one, device, Status::skipped, std::move(*reason));
    }
    const std::string& backend = device.identity.kind;
    if (catalog.find_plugin(one.lab, backend) != nullptr) {
        return std::nullopt;
    }
    for (const Plugin& plugin : catalog.broken) {
        if (same_name(plugin.lab, one.lab) && plugin.backend == backend) {
            return unrun_result(
                one, device, Status::error,
                fmt::format("{} is broken: {}", plugin.file.string(), plugin.fault));
        }
    }
    return unrun_result(one, device, Status::skipped,
                        fmt::format("needs {}.{}.so, which was not found", one.lab, backend));
}

CaseOutcome run_in_process(const Case& one, const Device& device, const Catalog& catalog,
                           const CaseSettings& settings) {
    if (auto refused = refusal(one, device, catalog)) {
        return {std::move(*refused)};
    }
    Service service;
    const auto no_listener = [](const char*, const Json&) {};
    service.answer(open_request(device), no_listener);
    const Plugin& plugin = *catalog.find_plugin(one.lab, device.identity.kind);
    try {
        const Json answer = service.answer(run_request(one, device, plugin, settings), no_listener);
        return read_answer(answer, one, device, settings, std::nullopt);
    } catch (const std::exception& error) {
        return {unrun_result(one, device, Status::error, std::string(cause_of(error)))};
    }
}

DeviceWorker::DeviceWorker(Device device, const Catalog& catalog, std::vector<std::string> wrapper)
    : device_(std::move(device)), catalog_(catalog), wrapper_(std::move(wrapper)) {}

DeviceWorker::~DeviceWorker() = default;

void DeviceWorker::start() {
    if (is_fit_ && process_->is_running()) {
        return;
    }
    discard();
    process_ = std::make_unique<WorkerProcess>(wrapper_);
    const auto failure = [&](std::string_view cause) {
        const std::string output(trim(process_->take_output()));
        return MachineError(fmt::format("cannot open {}: {}{}{}", device_.identity.label, cause,
                                        output.empty() ? "" : "\n", output));
    };
    try {
        can_time_ = ask(*process_, open_request(device_), device_timeout).get<bool>();
    } catch (const WorkerLost& lost) {
        throw failure(fmt::format("the worker {}", lost.what()));
    } catch (const RequestFailed& error) {
        throw failure(error.what());
    }
    is_fit_ = true;
}

CaseOutcome DeviceWorker::run(const Case& one, const CaseSettings& settings) {
    if (auto refused = refusal(one, device_, catalog_)) {
        return {std::move(*refused)};
    }
    start();
    CaseSettings possible = settings;
    possible.timing = settings.timing && can_time_;
    const Plugin& plugin = *catalog_.find_plugin(one.lab, device_.identity.kind);
    process_->send(to_line(run_request(one, device_, plugin, possible)));

    is_fit_ = false;
    LastWords heard;
    CaseOutcome outcome;
    try {
        const Json answer = await_reply(*process_, limits_of(one, settings), &heard);
        outcome = read_answer(answer, one, device_, settings, ceilings_);
        is_fit_ = !answer.at("end").value("broken", false);
    } catch (const Interrupted&) {
        throw;
    } catch (const WorkerLost& lost) {
        outcome.result = lost_result(one, device_, lost, heard.in_variant);
        add_early_findings(heard.findings, outcome);
    } catch (const RequestFailed& error) {
        outcome.result = unrun_result(one, device_, Status::error, error.what());
    } catch (const std::exception& error) {
        outcome.result =
            unrun_result(one, device_, Status::error,
                         fmt::format("the plugin's reply is malformed: {}", cause_of(error)));
    }
    outcome.result.output = process_->take_output();
    return outcome;
}

std::optional<Ceilings> DeviceWorker::measure_ceilings() {
    start();
    if (!can_time_) {
        return std::nullopt;
    }
    try {
        ceilings_ = ask(*process_, {{"op", "measure_ceilings"}}, device_timeout).get<Ceilings>();
    } catch (const WorkerLost& lost) {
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

void DeviceWorker::discard() {
    is_fit_ = false;
    process_.reset();
}

DeviceWorker::Farewell DeviceWorker::finish() {
    Farewell farewell;
    if (!process_) {
        farewell.exit_code = 0;
        return farewell;
    }
    try {
        if (!process_->is_lost()) {
            ask(*process_, {{"op", "quit"}}, device_timeout);
        }
    } catch (const WorkerLost& lost) {
        if (lost.ending.kind == Ending::Kind::exited) {
            farewell.exit_code = lost.ending.code;
        }
    }
    farewell.output = process_->take_output();
    discard();
    return farewell;
}

} // namespace gpulab::host
