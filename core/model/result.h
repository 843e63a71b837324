// The outcome of a run. docs/results.md describes its JSON form.
#pragma once

#include "model/lab.h"

#include <array>
#include <optional>

namespace gpulab::host {

enum class Status { passed, failed, skipped, error, crashed, timeout };

inline constexpr std::array all_statuses{Status::passed, Status::failed,  Status::skipped,
                                         Status::error,  Status::crashed, Status::timeout};

std::string_view to_text(Status status);
std::optional<Status> parse_status(std::string_view name);

// Failed, error, crashed or timeout.
inline bool is_failure(Status status) {
    return status != Status::passed && status != Status::skipped;
}

struct Time {
    std::string method; // "events" or "wall"
    double median_ms = 0;
    double spread = 0; // the interquartile range over the median
    std::vector<double> samples_ms{};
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
    bool may_skip = false;
    Named<Scalar> values;
    Named<double> tolerances;
    Named<double> metrics; // with `gb_per_s` and `ceiling_share` (1 is all) if memory-bound
    std::optional<Time> time;
    Named<std::string> artifacts;
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
    std::vector<Table> tables;
    std::vector<Plot> plots;
    std::string output; // what the lab printed
    std::string rerun;  // a shell command that repeats a case that did not pass
};

struct Results {
    std::string name;
    std::uint64_t seed = 1;
    std::string started; // ISO 8601, UTC
    Named<std::string> environment;
    std::vector<DeviceRecord> devices;
    std::vector<std::string> absent; // shards, devices or cases that gave no result, in words
    std::vector<CaseResult> cases;
};

} // namespace gpulab::host
