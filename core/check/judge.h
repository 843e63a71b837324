// Builds one file and runs it on the cases of a suite.
#pragma once

#include "check/compiler.h"
#include "model/mark.h"

#include <map>

namespace gpulab::host {

struct Judgement {
    std::filesystem::path file;
    Grade grade = Grade::machine_fault;
    std::string reason{}; // of the smallest case that failed, if the file got that far
    std::string compiler_messages{};
    std::string gap{}; // CUDA that the emulator lacks, which may be why the file did not pass
    std::vector<std::string> remarks{};
    std::vector<CaseResult> cases{}; // those that ran; the last visible one may have a time
    // The first visible case that broke a limit, or else the last that passed on the emulator.
    std::optional<CaseResult> counted{};
    // Ids of cases. One that fails for a race or a limit may still have the right answers.
    std::set<std::string> right_answers{};
    std::set<std::string> broken_limits{};
    std::optional<CaseResult> estimated{};
    std::map<std::string, std::uint64_t> orders{}; // of threads, in which each case failed

    std::size_t passed() const;
};

// Starts processes for this file alone, so that no file can affect another. Throws only
// Interrupted.
Judgement judge_sources(const Suite& suite, const Sources& sources, const Device& device);
Judgement judge_file(const Suite& suite, const std::filesystem::path& file, const Device& device);

// Gives it the grade of its first case that failed, out of `total`.
void grade_by_cases(std::size_t total, Judgement& judgement);

// Nothing if the build uses only the libraries that the suite allows.
std::optional<Finding> forbidden_library(const Suite& suite, const Build& build);

// The judgement as it would be with no hidden cases.
Judgement visible_part(const Suite& suite, Judgement judgement);

// Runs the lab's own variants with the parameters of this case.
std::vector<CaseResult> run_built_in_variants(const Suite& suite, const Case& one,
                                              const Device& device, CaseSettings settings);

// Counts them on the emulator, on the case of `counted`.
std::vector<CaseResult> count_built_in_variants(const Suite& suite, const CaseResult& counted);

// Estimates them on the suite's estimated case: all, or only the one of this name.
std::vector<CaseResult> estimate_built_in_variants(const Suite& suite,
                                                   const std::string& only = "");

// "n=1000,block=48", or "the defaults".
std::string case_title(const CaseResult& result);

} // namespace gpulab::host
