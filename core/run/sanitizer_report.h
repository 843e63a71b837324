// Reads the XML report that `compute-sanitizer --xml --save FILE` writes.
#pragma once

#include "model/finding.h"

#include <filesystem>

namespace gpulab::host {

// Records of one kind at the same places become one finding. Empty if there is no such file.
std::vector<Finding> read_sanitizer_report(const std::filesystem::path& file);

} // namespace gpulab::host
