// Each case's time over many runs, and where it changed. docs/for-engineers.md gives the rules.
#pragma once

#include "results/run_times.h"
#include "results/steps.h"

namespace gpulab::host {

struct HistoryRules {
    double threshold = 0.05;
    bool by_model = false;   // GPUs of one model count as one
    bool keep_order = false; // of the runs as they are given, whenever they started
};

// One case on one device. All numbers of runs index History::runs.
struct CaseHistory {
    std::string id;
    std::string device;
    std::string method;
    std::vector<std::size_t> runs{}; // that have a time
    std::vector<double> ms{};
    std::vector<std::size_t> failed{};
    std::vector<Step> steps{};
};

struct History {
    double threshold = 0;
    std::vector<RunName> runs{};        // each has a label
    std::vector<std::string> skipped{}; // a message for each run that cannot be read
    std::vector<CaseHistory> cases{};
};

// A folder that holds folders of results stands for all of them.
History read_history(std::span<const std::string> paths, const HistoryRules& rules);

std::string history_to_json(const History& history);

} // namespace gpulab::host
