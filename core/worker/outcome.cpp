#include "worker/outcome.h"

#include "common/errors.h"
#include "gate/gate.h"
#include "measure/bandwidth.h"
#include "model/expect.h"
#include "model/json.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// Not every plugin tells a full disk from its own errors.
bool is_disk_full(const std::filesystem::path& folder) {
    std::error_code unknown; // the space is then the largest number
    return std::filesystem::space(folder, unknown).available < (64 << 10);
}

void check_expected_values(CaseResult& result, const Case& one, std::uint64_t checks) {
    if (checks == 0) {
        result.status = Status::error;
        result.reason = "the lab made no check, so the case cannot pass";
    } else if (auto reason = unexpected_values(one.expect, result.values, result.tolerances)) {
        add_error(result, Status::failed, {"unexpected_value", std::move(*reason)});
    }
}

Provenance read_provenance(const Json& json) {
    Provenance provenance{json.at("input_bytes"), json.at("seen_bytes")};
    for (const Json& output : json.at("outputs")) {
        provenance.outputs.push_back({output.at("name"), output.at("answer_bytes"),
                                      output.at("copied_bytes"), output.at("unchanged_bytes")});
        read_optional(output, "supplied_bytes", provenance.outputs.back().supplied_bytes);
    }
    return provenance;
}

} // namespace

TimeLimits time_limits_of(const Case& one, const CaseSettings& settings) {
    const std::chrono::milliseconds minute = std::chrono::minutes(1);
    // Far more than any step takes. It only bounds what a solution's process may claim.
    constexpr std::chrono::microseconds longest_step{10};
    return {settings.verify_timeout.value_or(std::max(10 * one.timeout, minute)), one.timeout,
            longest_step * static_cast<std::int64_t>(settings.step_limit.value_or(0))};
}

// A program that checks its CUDA calls exits at a fault, and one that does not may wait for ever.
// So a fault that the backend had found by then comes first.
void add_loss(CaseOutcome& outcome, const ChildLost& lost, Phase phase, std::string_view variant) {
    const std::string message =
        fmt::format("{} {}",
                    phase == Phase::lab       ? "the lab's set-up or check"
                    : phase == Phase::loading ? "the constructor of a global object"
                                              : variant,
                    lost.what());
    if (lost.ending.kind == Ending::Kind::timed_out) {
        add_error(outcome.result, Status::timeout,
                  {"timeout",
                   fmt::format("{}; --{}timeout allows more", message,
                               phase == Phase::lab ? "verify-" : ""),
                   "Look for an endless loop."});
    } else if (!outcome.has_device_fault) {
        const bool crashed = lost.ending.kind == Ending::Kind::signalled;
        add_error(outcome.result, crashed ? Status::crashed : Status::error,
                  {crashed ? FindingKind("crash") : FindingKind("exit"), message});
    }
}

Json run_request(const Case& one, const Device& device, const Plugin& plugin,
                 const CaseSettings& settings) {
    Json for_plugin = case_request(one);
    for_plugin["seed"] = one.seed;
    for_plugin["profile"] = settings.profile;
    for_plugin["timing"] = settings.timing;
    for_plugin["device"] = list_capabilities(device.capabilities);
    for_plugin["device"]["name"] = device.identity.label;
    for_plugin["artifact_dir"] =
        (std::filesystem::current_path() / settings.out / settings.artifact_dir).string();
    Json for_backend{{"id", one.id},
                     {"seed", one.seed},
                     {"order", settings.order},
                     {"watch", settings.checks_variant},
                     {"unchecked", settings.unchecked},
                     {"replay", settings.is_replay},
                     {"profile", settings.profile}};
    if (settings.gpu != nullptr) {
        for_backend["gpu"] = parse_json(gpu_json(*settings.gpu));
        for_backend["at_size_of_gpu"] = settings.at_size_of_gpu;
    }
    if (settings.longest_launch) {
        for_backend["longest_launch"] = *settings.longest_launch;
    }
    if (settings.step_limit) {
        for_backend["step_limit"] = *settings.step_limit;
    }
    Json request = plugin_request("run", plugin);
    request["is_peer"] = one.role != Role::ours;
    request["uses_wall_clock"] = settings.uses_wall_clock;
    if (settings.earlier_ms) {
        request["earlier_ms"] = *settings.earlier_ms;
    }
    request["begin"] = std::move(for_backend);
    request["request"] = std::move(for_plugin);
    return request;
}

// What the lab says of a run that was cut short means nothing.
void leave_unchecked(CaseOutcome& outcome) {
    CaseResult& result = outcome.result;
    result.status = Status::skipped;
    result.reason = "too large for the emulator: only a sample of its blocks ran, so its answer "
                    "was not checked";
    result.findings.clear();
    result.values.clear();
    result.metrics.clear();
    result.tables.clear();
    result.plots.clear();
    outcome.has_right_answers = false;
}

void read_backend_report(const Json& report, CaseOutcome& outcome) {
    CaseResult& result = outcome.result;
    const auto findings = report.value("findings", std::vector<Finding>());
    outcome.has_device_fault = report.contains("fault");
    if (outcome.has_device_fault) {
        read_outcome(report.at("fault"), result);
        if (result.status == Status::error) {
            throw JobFault(result.reason);
        }
        std::erase_if(result.findings, std::mem_fn(&Finding::is_error));
        if (first_error(findings) == nullptr) {
            result.findings.push_back({"device_fault", result.reason});
        }
    }
    result.findings.insert(result.findings.begin(), findings.begin(), findings.end());
    add_source_lines(result.findings);
    if (findings.empty()) {
        read_optional(report, "warnings", result.warnings);
    }
    for (const Finding& finding : result.findings) {
        if (!finding.is_error()) {
            result.warnings.push_back(to_text(finding));
        }
    }
    const Json counts = report.value("counts", Json::object());
    read_optional(counts, "launches", outcome.launches);
    read_optional(counts, "steps", outcome.steps);
    read_optional(report, "profile", result.profile);
    read_optional(report, "estimate", result.estimate);
    if (result.estimate) {
        outcome.has_read_device_size = report["estimate"].value("has_read_device_size", false);
        if (report["estimate"].value("launches_left_out", 0) != 0 && !outcome.has_device_fault) {
            leave_unchecked(outcome);
        }
    }
    if (report.contains("provenance")) {
        outcome.provenance = read_provenance(report.at("provenance"));
    }
}

CaseOutcome read_answer(const Json& answer, const Case& one, const Device& device,
                        const CaseSettings& settings, const std::optional<Ceilings>& ceilings) {
    CaseOutcome outcome{initial_result(one, device, Status::error, "")};
    CaseResult& result = outcome.result;
    const Json& reply = answer.at("outcome");
    read_outcome(reply, result);
    outcome.has_right_answers = result.status == Status::passed &&
                                reply.value("checks", std::uint64_t{0}) > 0 &&
                                !unexpected_values(one.expect, result.values, result.tolerances);
    for (auto& [name, file] : result.artifacts) {
        file = settings.artifact_dir / file;
    }
    const Json& report = answer.at("end");
    read_backend_report(report, outcome);
    if (result.status == Status::error &&
        (reply.value("machine_fault", false) || is_disk_full(settings.out))) {
        throw JobFault(result.reason);
    }
    if (result.status == Status::passed) {
        check_expected_values(result, one, reply.value("checks", std::uint64_t{0}));
    }
    // The time of a wrong answer means nothing.
    if (result.status == Status::passed) {
        read_optional(answer, "time", result.time);
    }
    if (reply.contains("traffic")) {
        const Json& traffic = reply.at("traffic");
        add_bandwidth(result, {traffic.value("read", 0.0), traffic.value("written", 0.0)},
                      ceilings);
    }
    return outcome;
}

} // namespace gpulab::host
