// JSON forms of the parts of a result, which results.json, the journal and the worker share.
#pragma once

#include "common/json.h"
#include "model/result.h"

namespace gpulab::host {

void to_json(Json& json, const DeviceIdentity& device);
void from_json(const Json& json, DeviceIdentity& device);
void from_json(const Json& json, Ceilings& ceilings);
void to_json(Json& json, const DeviceRecord& record);
void from_json(const Json& json, DeviceRecord& record);
void to_json(Json& json, const Time& time);
void from_json(const Json& json, Time& time);
void to_json(Json& json, const CaseResult& result);
void from_json(const Json& json, CaseResult& result);

// Reads the keys that a plugin's reply and a stored case have in common.
void read_outcome(const Json& json, CaseResult& result);

// Throws a UsageError unless `json` has a format that this release can read.
void check_format(const Json& json, std::string_view origin);

} // namespace gpulab::host
