// Decides whether a device can do what a case needs.
#pragma once

#include "model/device.h"

#include <optional>
#include <span>

namespace gpulab::host {

Named<Scalar> list_capabilities(const Capabilities& capabilities);

// Reads `memory` and `4GiB` as a session or --assume gives them. Throws UsageError.
Need parse_need(std::string_view capability, std::string_view value);

// The device as if it had no more than was assumed. It never gains a capability.
Capabilities assume(Capabilities actual, std::span<const Need> assumptions);

// The reason to skip, naming what was needed and what was found; nothing if all is met.
std::optional<std::string> unmet(std::span<const Need> needs, const Capabilities& capabilities,
                                 std::string_view device_label);

} // namespace gpulab::host
