// The files that present a run to people and to other programs.
#pragma once

#include "model/gpu.h"
#include "results/comparison.h"

#include <filesystem>

namespace gpulab::host {

// Writes junit.xml, results.csv, report.html and, given one, comparison.json, each atomically.
// Throws MachineError.
void write_reports(const std::filesystem::path& folder, const Results& results,
                   const std::optional<Comparison>& comparison);

std::string junit_report(const Results& results, const std::optional<Comparison>& comparison);
std::string csv_report(const Results& results);
// One line, whose texts no spreadsheet takes for formulas.
std::string csv_line(const std::vector<Scalar>& cells);
std::string html_report(const Results& results, const std::optional<Comparison>& comparison);

// The page that `gpulab profile --html` writes. It reads the source files that the lines name.
std::string profile_html(const std::string& title, const Profile& profile, const GpuFigures& gpu);

} // namespace gpulab::host
