// A folder in which a student or a marker works, with a compiler cache of its own.
#pragma once

#include "support/gpulab.h"

#include <map>
#include <set>

namespace gpulab::test {

// For tests that any exercise would do for.
inline constexpr const char* usual_exercise = "pipeline/three_kernels";

using CsvRow = std::map<std::string, std::string>;

class Workspace : public TempDir {
public:
    Surroundings surroundings(const Arguments& environment = {}) const;
    Outcome gpulab(const Arguments& arguments, const Arguments& environment = {}) const;
    // `gpulab check ARGUMENTS --device emulator`.
    Outcome check(Arguments arguments, const Arguments& environment = {}) const;
    std::vector<CsvRow> csv_list(const std::string& file) const;
    // The rows of a CSV file, by their cell in this column.
    std::map<std::string, CsvRow> csv_rows(const std::string& file, const std::string& key) const;
    std::map<std::string, CsvRow> marks(const std::string& folder) const {
        return csv_rows(folder + "/results.csv", "file");
    }
};

// Of one file in `check --json`: each finding as "KIND", as "KIND:LINE" for each of its places, and
// as "KIND ARRAY[INDEX]" for its wrong item.
std::set<std::string> findings_in(const Json& file);

std::filesystem::path solutions_folder();

// Takes LAB/EXERCISE.
std::string right_solution(const std::string& exercise);

// Fails the test unless the text holds `old` exactly once.
std::string edited(std::string text, std::string_view old, std::string_view replacement);

// The solution with this statement at the start of its `solve`.
std::string starting_with(const std::string& solution, const std::string& statement);

} // namespace gpulab::test
