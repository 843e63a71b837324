// JSON Schemas, with which an editor checks and completes a file while it is typed.
#pragma once

#include "common/json.h"
#include "model/lab.h"
#include "session/keys.h"

namespace gpulab::host {

// Each mapping is one of its `definitions`, under the last word of its owner.
Json schema_of(const Mapping& top);

// The names and values of the lab's parameters.
Json parameters_schema(const LabDescription& lab);

// Applies `then` to a map whose `key` matches this regular expression from its start.
Json schema_where(std::string_view key, const std::string& pattern, Json then);

// A run of one of these labs is checked against that lab too. Any other lab is allowed.
Json session_schema(std::span<const LabDescription> labs);

} // namespace gpulab::host
