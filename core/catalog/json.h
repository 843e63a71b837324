// JSON forms of what the host and a plugin say about a lab. docs/plugin-abi.md lists the keys.
#pragma once

#include "catalog/catalog.h"
#include "common/json.h"

namespace gpulab::host {

void from_json(const Json& json, LabDescription& lab);
// Leaves out the lab's files.
void to_json(Json& json, const LabDescription& lab);
void from_json(const Json& json, Plan& plan);

} // namespace gpulab::host
