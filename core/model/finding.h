// Something wrong with a case, as data. report/findings.h makes the text that the user reads.
#pragma once

#include "common/scalar.h"

#include <gpulab/finding.h>

#include <algorithm>
#include <span>

namespace gpulab::host {

using Finding = FindingWith<SourceLine>;

// "FILE:LINE: MESSAGE", as a case's `reason` and `warnings` have it.
inline std::string to_text(const Finding& finding) {
    if (finding.places.empty()) {
        return finding.message;
    }
    const SourceLine& place = finding.places.front();
    return place.file + ":" + std::to_string(place.line) + ": " + finding.message;
}

// Null if there are only warnings.
inline const Finding* first_error(std::span<const Finding> findings) {
    const auto found = std::ranges::find_if(findings, &Finding::is_error);
    return found == findings.end() ? nullptr : &*found;
}

} // namespace gpulab::host
