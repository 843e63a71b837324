// The test suite of one `gpulab check`: the cases and limits that every file must pass.
#pragma once

#include "run/journal.h"
#include "run/workload.h"
#include "worker/devices.h"

namespace gpulab::host {

struct Suite {
    std::string name; // "pipeline/cooperative"
    std::string problem_header;
    std::vector<std::string> rules;
    RunOptions options; // `sessions` holds the hidden cases, if any
    DeviceChoice choice;
    Device emulator;
    Workload work;                        // its session has the cases to pass, from small to large
    std::vector<Case> edge_cases;         // the lab's own, which suit the emulator
    std::vector<std::string> left_out;    // cases that the device cannot do, with the reason
    std::optional<JournalHeader> resumed; // of the marking that --resume goes on with

    const std::vector<Case>& cases() const { return work.session.cases; }
    bool has_limits() const {
        return !rules.empty() ||
               std::ranges::any_of(edge_cases, [](const Case& one) { return !one.limits.empty(); });
    }
    bool is_on_gpu() const { return !choice.devices.front().is_emulator(); }
};

// `name` is LAB/EXERCISE. Without a seed in `options` or in a journal to resume, draws one.
// Throws UsageError or MachineError.
Suite prepare_suite(std::string_view name, RunOptions options);

// The lab's own variants, with the parameters and the seed of this case.
std::vector<Case> built_in_cases(const Suite& suite, const Case& one);

// A shell command that judges the file on just this case.
std::string recheck_command(const Suite& suite, const std::filesystem::path& file, const Case& one,
                            const Device& device);

} // namespace gpulab::host
