// Presents marks: as results.csv and feedback, as JSON, and on the terminal.
#pragma once

#include "check/suite.h"
#include "common/errors.h"

namespace gpulab::host {

// Writes results.csv and feedback/*.txt. Throws MachineError.
void write_marks(const std::filesystem::path& folder, const Suite& suite,
                 std::span<const Mark> marks);

// For --json: each mark with its cases and their findings.
std::string marks_to_json(const Suite& suite, std::span<const Mark> marks);

// A row for each file, and how many got each verdict.
std::string marks_view(const Suite& suite, std::span<const Mark> marks);

// A fault of the machine leaves no verdict, unless another file failed.
ExitCode exit_code_of(std::span<const Mark> marks);

} // namespace gpulab::host
