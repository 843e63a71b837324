// Something wrong with a case, as data. report/findings.h makes the text that the user reads.
#pragma once

#include "common/scalar.h"

#include <algorithm>
#include <optional>
#include <span>

namespace gpulab::host {

enum class Severity { error, warning };

struct SourceLine {
    std::string file;
    std::uint64_t line = 0;
    std::string text{}; // of that line, if the file could be read

    bool operator==(const SourceLine&) const = default;
};

// <gpulab/finding.h> describes it.
struct AnswerMap {
    std::uint64_t cell_rows = 0;
    std::uint64_t cell_columns = 0;
    std::vector<std::string> lines{};
};

// The first item of an output that is not what it should be.
struct WrongItem {
    std::string array;
    std::uint64_t index = 0;
    Scalar found;
    Scalar expected;
    AnswerMap map{};
    std::string pattern{};
};

struct Finding {
    std::string kind; // in snake_case, such as "race"
    std::string message;
    std::string advice{};
    Severity severity = Severity::error;
    std::vector<SourceLine> places{}; // the main one first
    std::uint64_t count = 1;          // of the repeats that were folded into it
    std::optional<WrongItem> item{};

    bool is_error() const { return severity == Severity::error; }
};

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
