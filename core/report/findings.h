// Findings as people read them, in the manner of a compiler.
#pragma once

#include "model/result.h"

namespace gpulab::host {

// The place and the message, the source lines, and the advice. Each line ends in a line break.
std::string finding_text(const Finding& finding);

// Why the case did not pass: its errors, or its reason if it has none. Repeated advice is left out.
std::string errors_text(const CaseResult& result);

// A text for each warning, whether or not it is a finding.
std::vector<std::string> warning_texts(const CaseResult& result);

} // namespace gpulab::host
