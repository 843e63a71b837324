// The one way in which a compiler is run: in a folder of its own, in the sandbox if there is one,
// and not at all if the cache has what it would make.
#pragma once

#include "check/sources.h"
#include "check/suite.h"
#include "process/tool.h"

namespace gpulab::host {

struct BuildRequest {
    std::vector<std::string> command; // without the output, or any of `sources`
    std::string output;               // the name of the file to make
    bool is_for_emulator = true;
    Sources sources{};                     // that are written into the folder
    std::vector<std::string> compiled{};   // those of them that the compiler is given
    std::vector<std::string> searched{};   // the subfolders in which it looks for headers
    std::string key{};                     // anything else that the output depends on
    std::optional<ClassRules> rules{};     // if the sources are a submission's
    bool uses_precompiled_headers = false; // which change only the time that it takes
    std::chrono::minutes limit{5};
};

struct BuildOutcome {
    std::optional<std::filesystem::path> file; // in the cache; none if the compiler failed
    ToolRun run;
    std::string gap; // CUDA that the emulator lacks
};

std::string emulator_compiler();

// Throws MachineError or Interrupted.
BuildOutcome run_build(const BuildRequest& request);

} // namespace gpulab::host
