// Keeps a student's code from the network and from other people's files, with bubblewrap.
#pragma once

#include "check/suite.h"

namespace gpulab::host {

// bubblewrap and its options, for a sandbox that sees only the system's programs and what these
// suites need. The `secrets` stay hidden even if they lie among those.
// Throws MachineError, with the reason, if the suites' device cannot be used from inside it.
std::vector<std::string> open_sandbox(std::span<const Suite* const> suites,
                                      std::span<const std::filesystem::path> secrets);

enum class Access { read, write };

// For a compiler or a worker that handles a student's code, and needs this folder.
Confinement confine(const ClassRules& rules, const std::filesystem::path& folder, Access access);

} // namespace gpulab::host
