// A judgement as its student reads it, on a terminal or in a file.
#pragma once

#include "check/judge.h"

namespace gpulab::host {

// `built_in` are the lab's variants on the case on which the file was timed.
std::string feedback_text(const Suite& suite, const Judgement& judgement, const Device& device,
                          std::span<const CaseResult> built_in);

} // namespace gpulab::host
