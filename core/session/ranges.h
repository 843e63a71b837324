// Sweeps written as {from: 64, to: 512, factor: 2}, or with a step.
#pragma once

#include "model/lab.h"
#include "session/yaml_tree.h"

namespace gpulab::host {

// Reads an integer or a real, as `type` says.
std::optional<Scalar> parse_number(std::string_view text, ParamType type);

// The numbers from `from` up to `to`, which is included if a step lands on it.
// None after a mistake.
std::vector<Scalar> read_range(const YamlNode& range, const ParamDescription& param,
                               Mistakes& mistakes);

} // namespace gpulab::host
