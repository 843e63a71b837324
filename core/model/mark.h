// What `gpulab check` and `gpulab mark` say of one student's file.
#pragma once

#include "model/result.h"

namespace gpulab::host {

enum class Grade { passed, wrong_answer, build_error, crash, timeout, machine_fault };
inline constexpr std::array<std::string_view, 6> grade_names{
    "passed", "wrong_answer", "build_error", "crash", "timeout", "machine_fault"};

inline std::string_view to_text(Grade grade) {
    return grade_names.at(static_cast<std::size_t>(grade));
}

struct MarkedCase {
    std::string id;
    Status status = Status::error;
    std::string reason;
    std::vector<Finding> findings;
    std::optional<Counts> counts{};
    bool has_right_answers = false; // even if it has a race, or breaks a limit
    bool breaks_limit = false;
};

struct Mark {
    std::string file;
    std::string path_sum;     // tells paths apart even if they are not UTF-8, as the journal is
    std::string contents_sum; // of the file and its headers
    std::string suite_sum;    // of the cases that it was judged on
    Grade verdict = Grade::machine_fault;
    std::uint64_t passed = 0;
    std::uint64_t total = 0;
    std::string reason{};
    std::string feedback{};
    DeviceIdentity device{};
    std::optional<Time> time{};
    std::vector<MarkedCase> cases{};      // those that ran
    std::optional<Time> reference_time{}; // of the variant that points for speed are measured by
    // CUDA that the emulator could not build, which may be why the file did not pass. It is empty
    // if there is none, and absent in a journal that does not record it.
    std::optional<std::string> gap{};
    // These stand in for the two times where there is no GPU.
    std::optional<Estimate> estimate{};
    std::optional<Estimate> reference_estimate{};
};

} // namespace gpulab::host
