// What changed between a baseline and a later run.
#pragma once

#include "common/errors.h"
#include "model/result.h"

namespace gpulab::host {

struct ComparisonRules {
    double threshold = 0.05;
    bool any_device = false; // compare the times of different GPU models too
    bool partial = false;    // the run was meant to hold only some of the baseline's cases
};

struct Baseline {
    std::string origin; // the path, as the user gave it
    Results results;
    ComparisonRules rules{};
};

// "node7 cuda:0".
inline std::string device_title(const DeviceIdentity& device) {
    return device.host.empty() ? device.label : device.host + " " + device.label;
}

// In the order in which they are shown. The first four are regressions.
enum class Change {
    broken,
    missing,
    changed_answer,
    slower,
    failing, // and it did not pass before either
    too_noisy,
    faster,
    fixed,
    added,
    removed, // it did not pass before, and does not run now
    unchanged,
};

inline bool is_regression(Change change) {
    return change <= Change::slower;
}

// As comparison.json spells it, such as "changed_answer".
std::string_view to_text(Change change);

struct CaseChange {
    std::string id;
    std::string device; // empty unless a run had several
    Change change = Change::unchanged;
    std::string detail{};
    std::optional<double> old_ms{}; // both or neither, and only if the times were compared
    std::optional<double> new_ms{};
    std::string rerun{};
};

struct EnvironmentChange {
    std::string name;
    std::string before;
    std::string after;
};

struct Comparison {
    std::string baseline;
    double threshold = 0;
    std::vector<EnvironmentChange> environment{};
    std::vector<std::string> notes{}; // what could not be compared, and why
    std::size_t compared = 0;         // the cases that passed in both runs
    bool complete = true;             // the later run lacks no shard or device
    std::vector<CaseChange> cases{};  // in the order of `Change`
};

Comparison compare(const Baseline& baseline, const Results& results);

std::size_t count_regressions(const Comparison& comparison);

// Failed on a regression; no verdict if nothing could be compared or some results are absent.
ExitCode judge(const Comparison& comparison);

} // namespace gpulab::host
