// `gpulab mark`, from the download to the files in --out. mark_class.cpp has the steps in order,
// and each subfolder has one of them.
#pragma once

#include "common/errors.h"
#include "mark/gradebook/gradebook.h"

namespace gpulab::host {

struct ClassOptions {
    std::filesystem::path assignment;
    std::filesystem::path download;
    RunOptions run{};
    bool uses_sandbox = true;
    // What is not given here stays as in the marking that is resumed.
    std::optional<std::string> gradebook{};
    GradebookColumns columns{};
    std::optional<bool> scales{};
    std::optional<std::string> groups{};
    std::optional<std::string> by_hand{};
    std::optional<std::string> handed_in{}; // for work whose time the site does not give
};

// Prints a summary. Throws UsageError or MachineError.
ExitCode mark_class(const ClassOptions& options);

} // namespace gpulab::host
