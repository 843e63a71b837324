// Reads the values that a session gives one parameter: one, a list, a range or a glob.
#pragma once

#include "model/lab.h"
#include "session/yaml_tree.h"

#include <filesystem>

namespace gpulab::host {

struct SweepValue {
    Scalar given;       // as the id shows it
    std::string path{}; // absolute; only for a path parameter
    Place place{};
};

struct Sweep {
    const ParamDescription* param;
    std::vector<SweepValue> values; // checked against the parameter's type and range
};

// Paths are relative to `folder`. After a mistake, only the number of values means anything.
Sweep read_sweep(const YamlNode& node, const ParamDescription& param,
                 const std::filesystem::path& folder, Mistakes& mistakes);

// Stops the reading if a session with this many cases is too large.
void check_case_count(double count, const Place& place, Mistakes& mistakes);

} // namespace gpulab::host
