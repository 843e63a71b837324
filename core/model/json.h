// JSON forms of the model's types. docs/results.md and docs/plugin-abi.md list the keys.
#pragma once

#include "common/json.h"
#include "model/mark.h"

namespace gpulab {

void to_json(host::Json& json, const host::Finding& value);
void from_json(const host::Json& json, host::Finding& value);

} // namespace gpulab

namespace gpulab::host {

inline constexpr int results_format = 1;

GPULAB_DECLARE_JSON(Status);
GPULAB_DECLARE_JSON(Grade);
GPULAB_DECLARE_JSON(DeviceIdentity);
GPULAB_DECLARE_JSON(Ceilings);
GPULAB_DECLARE_JSON(DeviceRecord);
GPULAB_DECLARE_JSON(Time);
GPULAB_DECLARE_JSON(Counts);
GPULAB_DECLARE_JSON(Estimate);
GPULAB_DECLARE_JSON(Profile);
GPULAB_DECLARE_JSON(Limit);
GPULAB_DECLARE_JSON(CaseResult);
GPULAB_DECLARE_JSON(MarkedCase);
GPULAB_DECLARE_JSON(Mark);
GPULAB_DECLARE_JSON(Plan);
// Writing leaves out the lab's files.
GPULAB_DECLARE_JSON(LabDescription);

// Reads the keys that a plugin's reply and a stored case have in common.
void read_outcome(const Json& json, CaseResult& value);

// Throws a UsageError unless `json` has a format that this release can read.
void check_format(const Json& json, std::string_view origin);

} // namespace gpulab::host
