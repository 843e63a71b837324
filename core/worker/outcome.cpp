#include "worker/outcome.h"

#include "gate/gate.h"
#include "measure/bandwidth.h"
#include "model/expect.h"
#include "model/json.h"

namespace gpulab::host {

namespace {

void overrule(CaseResult& result, Status status, std::string reason) {
    result.status = status;
    result.reason = std::move(reason);
}

void hold_to_account(CaseResult& result, const Case& one, std::uint64_t checks) {
    if (result.status != Status::passed) {
        return;
    }
    if (checks == 0) {
        overrule(result, Status::error, "the lab made no check, so the case cannot pass");
    } else if (auto reason = unexpected_values(one.expect, result.values, result.tolerances)) {
        overrule(result, Status::failed, std::move(*reason));
    }
}

} // namespace

void read_findings(const Json& end, CaseOutcome& outcome) {
    if (end.contains("fault")) {
        read_outcome(end.at("fault"), outcome.result);
    }
    read_optional(end, "warnings", outcome.result.warnings);
    if (end.contains("counts")) {
        Counts& counts = outcome.counts.emplace();
        read_optional(end.at("counts"), "launches", counts.launches);
        read_optional(end.at("counts"), "cooperative_launches", counts.cooperative_launches);
        read_optional(end.at("counts"), "shuffles", counts.shuffles);
    }
}

Json plugin_request(std::string_view op, const Plugin& plugin) {
    return {{"op", std::string(op)}, {"plugin", plugin.file.string()}, {"backend", plugin.backend}};
}

Json case_request(const Case& one) {
    Json request;
    request["variant"] = one.variant;
    request["params"] = one.params;
    request["given"] = Json::array();
    for (const auto& [name, value] : one.given) {
        request["given"].push_back(name);
    }
    return request;
}

Json open_request(const Device& device) {
    return {{"op", "open"}, {"backend", device.identity.kind}, {"index", device.index}};
}

Json run_request(const Case& one, const Device& device, const Plugin& plugin,
                 const CaseSettings& settings) {
    Json for_plugin = case_request(one);
    for_plugin["seed"] = one.seed;
    for_plugin["timing"] = settings.timing;
    for_plugin["device"] = list_capabilities(device.capabilities);
    for_plugin["device"]["name"] = device.identity.label;
    for_plugin["artifact_dir"] =
        (std::filesystem::current_path() / settings.out / settings.artifact_dir).string();
    if (settings.solution) {
        for_plugin["solution"] = std::filesystem::absolute(*settings.solution).string();
    }
    Json for_backend{{"id", one.id}, {"seed", one.seed}};
    if (settings.order) {
        for_backend["order"] = *settings.order;
    }
    Json request = plugin_request("run", plugin);
    request["is_peer"] = one.role != Role::ours;
    request["begin"] = std::move(for_backend);
    request["request"] = std::move(for_plugin);
    return request;
}

CaseOutcome read_answer(const Json& answer, const Case& one, const Device& device,
                        const CaseSettings& settings, const std::optional<Ceilings>& ceilings) {
    CaseOutcome outcome{unrun_result(one, device, Status::error, "")};
    CaseResult& result = outcome.result;
    const Json& reply = answer.at("outcome");
    read_outcome(reply, result);
    for (auto& [name, file] : result.artifacts) {
        file = settings.artifact_dir / file;
    }
    read_findings(answer.at("end"), outcome);
    hold_to_account(result, one, reply.value("checks", std::uint64_t{0}));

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
