// Students' files as jobs for the runner.
#pragma once

#include "check/suite.h"
#include "model/mark.h"

namespace gpulab::host {

// Judges the files, but none that the journal in --out has marked and that has not changed since.
// Returns the marks of earlier attempts too, sorted by file. After an interrupt, some files have no
// mark. Throws UsageError or MachineError.
std::vector<Mark> mark_files(const Suite& suite, std::span<const std::filesystem::path> files);

} // namespace gpulab::host
