#include "model/device.h"

#include <fmt/format.h>

namespace gpulab::host {

std::string device_key(const DeviceIdentity& device) {
    const bool has_uuid = device.kind == "cuda" && !device.uuid.empty();
    return fmt::format("{} {}", device.host, has_uuid ? device.uuid : device.label);
}

} // namespace gpulab::host
