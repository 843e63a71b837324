// What a set of results adds up to.
#pragma once

#include "common/errors.h"
#include "model/result.h"

#include <span>

namespace gpulab::host {

struct Summary {
    std::array<std::size_t, all_statuses.size()> counts{};

    void add(Status status) { ++counts.at(static_cast<std::size_t>(status)); }
    std::size_t operator[](Status status) const {
        return counts.at(static_cast<std::size_t>(status));
    }
    std::size_t total() const;
    std::size_t failures() const;
};

Summary summarize(std::span<const CaseResult> cases);

// "12 passed, 1 skipped".
std::string to_text(const Summary& summary);

struct DeviceVerdict {
    DeviceIdentity device;
    Summary summary{};
    // Its times over those of a typical device of the same model; absent with none to compare.
    std::optional<double> relative_time{};
    std::string verdict{}; // "passed", "slow", "failed" or "no verdict"
};

// One for each of `results.devices`, in that order.
std::vector<DeviceVerdict> judge_devices(const Results& results);

struct VerdictRules {
    bool strict = false;   // a skip leaves no verdict, unless the session allows it
    bool is_shard = false; // a shard need not run anything
};

struct Verdict {
    ExitCode code = ExitCode::passed;
    std::string reason{}; // why there is no verdict
};

Verdict judge(const Results& results, VerdictRules rules = {});

} // namespace gpulab::host
