// Builds one file and runs it on the cases of a suite.
#pragma once

#include "check/suite.h"
#include "model/mark.h"

namespace gpulab::host {

struct Judgement {
    std::filesystem::path file;
    Grade grade = Grade::machine_fault;
    std::string reason{}; // of the smallest case that failed, if the file got that far
    std::string compiler_messages{};
    std::vector<std::string> remarks{};
    std::vector<CaseResult> cases{}; // those that ran; the last has a time if it was timed
    // The first case that broke a limit, or else the last that passed on the emulator.
    std::optional<CaseResult> counted{};

    std::size_t passed() const;
};

// Replaces the worker's process, so that no file can affect another. Throws only Interrupted.
Judgement judge_file(const Suite& suite, const std::filesystem::path& file, DeviceWorker& worker);

// Throws UsageError if a hidden case expects what the lab's own variant does not answer.
void check_hidden_cases(const Suite& suite);

// Runs the lab's own variants on the case on which a solution was timed.
std::vector<CaseResult> time_built_in_variants(const Suite& suite, DeviceWorker& worker);

// Runs the lab's own variants on the emulator, on the case of `counted`.
std::vector<CaseResult> count_built_in_variants(const Suite& suite, const CaseResult& counted);

// "n=1000,block=48", or "the defaults".
std::string case_title(const CaseResult& result);

} // namespace gpulab::host
