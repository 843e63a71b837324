// The outcome of a run. docs/results.md describes its JSON form.
#pragma once

#include "model/case.h"
#include "model/finding.h"

#include <array>
#include <optional>

namespace gpulab::host {

enum class Status { passed, failed, skipped, error, crashed, timeout };

inline constexpr std::array all_statuses{Status::passed, Status::failed,  Status::skipped,
                                         Status::error,  Status::crashed, Status::timeout};

inline constexpr std::array<std::string_view, all_statuses.size()> status_names{
    "passed", "failed", "skipped", "error", "crashed", "timeout"};

inline std::string_view to_text(Status status) {
    return status_names.at(static_cast<std::size_t>(status));
}

// Failed, error, crashed or timeout.
inline bool is_failure(Status status) {
    return status != Status::passed && status != Status::skipped;
}

struct Time {
    std::string method; // "events" or "wall"
    double median_ms = 0;
    double spread = 0; // the interquartile range over the median
    std::vector<double> samples_ms{};
    // If there are several, each sample is the median of one, and `median_ms` is their mean.
    std::uint64_t processes = 1;
    double host_ms = 0; // the shortest call of `solve`, which may return before the GPU is done
};

struct Table {
    std::string title;
    std::vector<std::string> columns;
    std::vector<std::vector<std::string>> rows;
};

struct Series {
    std::string name;
    std::vector<std::array<double, 2>> points;
};

struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    std::vector<Series> series;
    bool across_cases = false;
    bool is_timeline = false; // each series is a row of bars, and each point a bar's start and end
};

struct CaseResult {
    std::string id;
    std::string lab;
    std::string variant;
    Role role = Role::ours;
    Named<Scalar> params;
    std::vector<std::string> given; // the parameters in the id
    DeviceIdentity device;
    Status status = Status::error;
    std::string reason;
    std::vector<Finding> findings;
    bool may_skip = false;
    Named<Scalar> values;
    Named<double> tolerances;
    Named<double> metrics; // with `gb_per_s` and `ceiling_share` (1 is all) if memory-bound
    std::optional<Time> time;
    std::optional<Estimate> estimate;
    std::optional<Profile> profile;
    Named<std::string> artifacts;
    std::vector<std::string> notes;
    std::vector<std::string> warnings; // those among the findings too
    std::vector<Table> tables;
    std::vector<Plot> plots;
    std::string output; // what the lab printed
    std::string rerun;  // a shell command that repeats a case that did not pass
};

// The result of a case before anything has run.
CaseResult initial_result(const Case& one, const Device& device, Status status, std::string reason);

// Gives the case this status and one more finding, whose text is added to the reason.
void add_error(CaseResult& result, Status status, Finding finding);

// Fills in the `text` of each place that has none, if its file can be read.
void add_source_lines(std::vector<Finding>& findings);

// "n=1000,block=48", as in the id. Empty if no parameter was given.
std::string parameters_text(const CaseResult& result);

struct Results {
    std::string name;
    std::uint64_t seed = 1;
    std::string started; // ISO 8601, UTC
    Named<std::string> environment;
    std::vector<DeviceRecord> devices;
    std::vector<std::string> absent; // shards, devices or cases that gave no result, in words
    std::vector<CaseResult> cases;
    std::string label{};  // names the run; by default the commit
    std::string commit{}; // of the working folder; empty outside a git repository
};

} // namespace gpulab::host
