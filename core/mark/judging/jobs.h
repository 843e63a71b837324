// Students' files as jobs for the runner.
#pragma once

#include "check/suite.h"
#include "model/mark.h"

#include <map>

namespace gpulab::host {

struct MarkingJob {
    Mark mark; // only the file's name and checksums
    std::function<Mark(Mark, const Device&)> complete;
};

// Whether the two are about the same text, judged on the same cases.
inline bool is_mark_of(const Mark& mark, const Mark& job) {
    return mark.contents_sum == job.contents_sum && mark.suite_sum == job.suite_sum;
}

// The latest mark of each file, by its `path_sum`.
std::map<std::string, Mark> latest_marks(const Journal& journal);

// Does the jobs for which the journal has no mark, or a machine fault. `any` of their suites gives
// the devices. Returns early after an interrupt.
void judge_unmarked(std::span<const MarkingJob> all, const Suite& any, JournalWriter& journal);

// Judges the files, but none that the journal in --out has marked and that has not changed since.
// Returns the marks of earlier attempts too, sorted by file. After an interrupt, some files have no
// mark. Throws UsageError or MachineError.
std::vector<Mark> mark_files(const Suite& suite, std::span<const std::filesystem::path> files);

} // namespace gpulab::host
