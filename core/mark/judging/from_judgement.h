// Turns a judgement into the mark that is stored, with its feedback.
#pragma once

#include "check/judge.h"

#include <map>
#include <mutex>

namespace gpulab::host {

// Any thread may use it.
class MarkBuilder {
public:
    // `reference` names the variant whose time each mark gets, if any.
    explicit MarkBuilder(const Suite& suite, std::string reference = "")
        : suite_(suite), reference_(std::move(reference)) {}

    // `mark` has the file's name and checksums.
    Mark complete(Mark mark, const Judgement& judgement, const Device& device);

private:
    const Suite& suite_;
    std::string reference_;
    // The lab's variants run once, when the first file needs them.
    std::mutex mutex_;
    std::map<std::string, std::vector<CaseResult>> timed_;   // by device
    std::map<std::string, std::vector<CaseResult>> counted_; // by the id of the solution's case
    std::vector<CaseResult> estimated_;
};

} // namespace gpulab::host
