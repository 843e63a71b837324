// A GPU or the emulator, and what a case may need of one.
#pragma once

#include "common/scalar.h"

#include <optional>

namespace gpulab::host {

struct Capabilities {
    std::string kind; // "cuda" or "emulator"
    double compute_capability = 0;
    bool cooperative_launch = false;
    std::uint64_t max_threads_per_block = 0;
    std::uint64_t shared_memory_per_block = 0;
    std::uint64_t memory = 0;
    std::uint64_t multiprocessors = 0;
};

struct Need {
    std::string capability;
    Scalar value;
    std::string why{};
};

// "memory=4096", as --assume takes it.
inline std::string to_text(const Need& need) {
    return need.capability + "=" + to_text(need.value);
}

struct DeviceIdentity {
    std::string label; // "cuda:0" or "emulator"
    std::string kind;
    std::string name;
    std::string uuid;
    std::string host;
    std::string pci;
    std::string driver;
};

struct Ceilings {
    double read_gbps = 0;
    double write_gbps = 0;
    double copy_gbps = 0;
    double launch_us = 0;
};

struct DeviceRecord {
    DeviceIdentity identity;
    std::optional<Ceilings> ceilings{};
};

struct Device {
    DeviceIdentity identity;
    int index = 0; // within its backend
    Capabilities capabilities;

    bool is_emulator() const { return identity.kind == "emulator"; }
};

// Tells apart the devices of a cluster, where labels repeat.
inline std::string device_key(const DeviceIdentity& device) {
    const bool has_uuid = device.kind == "cuda" && !device.uuid.empty();
    return device.host + " " + (has_uuid ? device.uuid : device.label);
}

} // namespace gpulab::host
