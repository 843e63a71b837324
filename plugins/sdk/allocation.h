// Owns one block of device memory.
#pragma once

#include <gpulab/abi.h>

#include <cstdint>
#include <memory>
#include <string>

namespace gpulab::detail {

class Allocation {
public:
    // Throws Skip, with both sizes, if the device has no room.
    Allocation(const gpulab_device& device, std::string name, std::uint64_t bytes);

    const std::string& name() const { return name_; }
    void* data() const { return memory_.get(); }
    std::uint64_t bytes() const { return bytes_; }

    void poison() const;
    std::uint64_t digest() const;

private:
    const gpulab_device* device_;
    std::string name_;
    std::uint64_t bytes_;
    std::unique_ptr<void, void (*)(void*)> memory_;
};

// Throws the device's last error unless the call succeeded.
void require_ok(const gpulab_device& device, gpulab_status status);

// The reason to skip: "needs 8 GiB of device memory, and 3.5 GiB is free".
std::string describe_shortage(const std::string& what, std::uint64_t needed, std::uint64_t free);

} // namespace gpulab::detail
