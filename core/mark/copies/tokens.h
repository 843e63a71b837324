// Source code as Clang's tokens, without what a copier can change at no cost.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpulab::host {

struct CodeToken {
    std::uint64_t hash = 0;   // of its spelling; all literals have the same
    bool is_own_name = false; // one that its author may have chosen
    bool is_routine = false;  // in a statement that everybody writes alike, such as a launch
};

using CodeTokens = std::vector<CodeToken>;

// One list for each text. Throws MachineError or Interrupted.
std::vector<CodeTokens> tokens_of(std::span<const std::string> texts);

} // namespace gpulab::host
