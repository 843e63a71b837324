// Finds the devices, in a child process, and picks those that --device means.
#pragma once

#include "model/device.h"

#include <filesystem>

namespace gpulab::host {

struct DeviceList {
    std::string state; // "ready", "absent" (nothing is there) or "failed" (it does not work)
    std::string reason{};
    std::string toolkit{};
    std::vector<Device> devices{};
};

std::filesystem::path backend_library(std::string_view kind);

DeviceList list_devices(const std::string& kind);

struct DeviceChoice {
    std::vector<Device> devices; // at least one, all of one kind
    bool each = false;           // every case runs on every device
    std::string toolkit{};
    std::string remark{}; // tells the user that the emulator was chosen for them
};

// The backend that a value of --device asks for first. Touches no device. Throws UsageError.
std::string backend_for(std::string_view wanted);

// Takes the value of --device. Throws UsageError, or MachineError if there is no such device.
// `needs_variants` says that the shipped labs' own kernels are to run there.
DeviceChoice choose_devices(std::string_view wanted, bool needs_variants = false);

} // namespace gpulab::host
