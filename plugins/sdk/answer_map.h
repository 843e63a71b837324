// Where in an output the wrong items are, and whether they form a pattern.
#pragma once

#include <gpulab/checks.h>

namespace gpulab::detail {

// Fills the item's map and pattern. Returns advice for that pattern, or nothing.
std::string map_answers(WrongItem& item, const Answers& answers);

} // namespace gpulab::detail
