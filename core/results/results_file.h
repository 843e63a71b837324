// results.json.
#pragma once

#include "model/result.h"

#include <filesystem>

namespace gpulab::host {

// Strict JSON, with one case a line.
std::string results_to_json(const Results& results);

// Throws a UsageError that names `origin`.
Results results_from_json(std::string_view text, std::string_view origin);

// Takes the file, or the folder that holds results.json. Throws UsageError.
Results read_results(const std::filesystem::path& file_or_folder);

} // namespace gpulab::host
