// Something wrong with a case or a program, as data. The SDK, the emulator and the host all use it.
#pragma once

#include <gpulab/finding_kind.h>

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace gpulab {

enum class Severity { warning, error };

struct SourceLine {
    std::string file;
    std::uint64_t line = 0;
    std::string text{}; // of that line, if the file could be read

    bool operator==(const SourceLine&) const = default;
};

// A small picture of an output: '.' is right, 'x' is wrong, and '?' was never written.
struct AnswerMap {
    // For which one character stands. A flat array has no rows, and its lines wrap.
    std::uint64_t cell_rows = 0;
    std::uint64_t cell_columns = 0;
    std::vector<std::string> lines{};
};

// The first item of an output that is not what it should be.
struct WrongItem {
    using Value = std::variant<bool, std::uint64_t, std::int64_t, double, std::string>;

    std::string array;
    std::uint64_t index = 0;
    Value found;
    Value expected;
    AnswerMap map{};
    std::string pattern{}; // of all the wrong items, such as "transposed"
};

// The emulator has a cheaper kind of place, whose line it looks up only if the finding is shown.
template <class Place>
struct FindingWith {
    FindingKind kind;
    std::string message;
    std::string advice{};
    Severity severity = Severity::error;
    std::vector<Place> places{}; // the main one first
    std::uint64_t count = 1;     // of the repeats that were folded into it
    std::optional<WrongItem> item{};

    bool is_error() const { return severity == Severity::error; }
};

} // namespace gpulab
