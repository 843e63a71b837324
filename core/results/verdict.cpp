#include "results/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace gpulab::host {

namespace {

// Healthy cards of one model differ by a few percent.
constexpr double slow_device_ratio = 1.10;

bool times_the_device(const CaseResult& result) {
    return result.status == Status::passed && result.role != Role::cpu_peer && result.time &&
           result.time->median_ms > 0;
}

// By device key: the geometric mean, over the cases, of its time over the median device's.
std::map<std::string, double> relative_times(std::span<const CaseResult> cases) {
    std::map<std::pair<std::string, std::string>, std::vector<const CaseResult*>> same_model;
    for (const CaseResult& result : cases) {
        if (times_the_device(result)) {
            same_model[{result.id, result.device.name}].push_back(&result);
        }
    }
    std::map<std::string, std::vector<double>> log_ratios;
    for (auto& [key, group] : same_model) {
        if (group.size() < 2) {
            continue;
        }
        std::ranges::sort(group, {}, [](const CaseResult* one) { return one->time->median_ms; });
        const double typical = group[(group.size() - 1) / 2]->time->median_ms;
        for (const CaseResult* one : group) {
            log_ratios[device_key(one->device)].push_back(std::log(one->time->median_ms / typical));
        }
    }
    std::map<std::string, double> ratios;
    for (const auto& [key, logs] : log_ratios) {
        const double sum = std::accumulate(logs.begin(), logs.end(), 0.0);
        ratios[key] = std::exp(sum / static_cast<double>(logs.size()));
    }
    return ratios;
}

std::string_view verdict_word(const DeviceVerdict& device) {
    if (device.summary.failures() > 0) {
        return "failed";
    }
    if (device.summary[Status::passed] == 0) {
        return "no verdict";
    }
    return device.relative_time.value_or(1) > slow_device_ratio ? "slow" : "passed";
}

} // namespace

std::size_t Summary::total() const {
    return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

std::size_t Summary::failures() const {
    return total() - (*this)[Status::passed] - (*this)[Status::skipped];
}

Summary summarize(std::span<const CaseResult> cases) {
    Summary summary;
    for (const CaseResult& result : cases) {
        summary.add(result.status);
    }
    return summary;
}

std::string to_text(const Summary& summary) {
    std::string text;
    for (const Status status : all_statuses) {
        if (summary[status] > 0) {
            text +=
                fmt::format("{}{} {}", text.empty() ? "" : ", ", summary[status], to_text(status));
        }
    }
    return text.empty() ? "no cases" : text;
}

std::vector<DeviceVerdict> judge_devices(const Results& results) {
    std::map<std::string, Summary> summaries;
    for (const CaseResult& result : results.cases) {
        summaries[device_key(result.device)].add(result.status);
    }
    const auto ratios = relative_times(results.cases);
    std::vector<DeviceVerdict> verdicts;
    for (const DeviceRecord& record : results.devices) {
        const std::string key = device_key(record.identity);
        DeviceVerdict device{record.identity, summaries[key]};
        if (const auto ratio = ratios.find(key); ratio != ratios.end()) {
            device.relative_time = ratio->second;
        }
        device.verdict = verdict_word(device);
        verdicts.push_back(std::move(device));
    }
    return verdicts;
}

Verdict judge(const Results& results, VerdictRules rules) {
    const Summary summary = summarize(results.cases);
    if (summary.failures() > 0) {
        return {ExitCode::failed};
    }
    if (!results.absent.empty()) {
        return {ExitCode::no_verdict, "some results are absent"};
    }
    if (rules.is_shard) {
        return {ExitCode::passed};
    }
    if (summary[Status::passed] == 0) {
        return {ExitCode::no_verdict, "no case ran"};
    }
    const auto must_have_run = [](const CaseResult& result) {
        return result.status == Status::skipped && !result.may_skip;
    };
    if (rules.strict && std::ranges::any_of(results.cases, must_have_run)) {
        return {ExitCode::no_verdict, "--strict allows no skipped case"};
    }
    return {ExitCode::passed};
}

} // namespace gpulab::host
