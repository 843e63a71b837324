#include "allocation.h"

#include <gpulab/buffer.h>
#include <gpulab/scalar.h>

#include <array>
#include <cmath>

namespace gpulab::detail {

namespace {

std::string size_text(std::uint64_t bytes) {
    constexpr std::array units{" bytes", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    auto size = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; size >= 1024; ++unit) {
        size /= 1024;
    }
    return text(std::round(size * 100) / 100, units.at(unit));
}

} // namespace

Allocation::Allocation(const gpulab_device& device, std::string name, std::uint64_t bytes)
    : device_(&device), name_(std::move(name)), bytes_(bytes), memory_(nullptr, device.release) {
    void* memory = nullptr;
    // An empty array still gets an address of its own.
    const gpulab_status status = device.allocate(std::max<std::uint64_t>(bytes, 1), &memory);
    if (status == GPULAB_OUT_OF_MEMORY) {
        throw Skip(describe_shortage("device memory for " + name_, bytes, device.free_bytes()));
    }
    require_ok(device, status);
    memory_.reset(memory);
}

void Allocation::poison() const {
    require_ok(*device_, device_->fill(data(), poison_word, bytes_));
}

std::uint64_t Allocation::digest() const {
    std::uint64_t digest = 0;
    require_ok(*device_, device_->digest(data(), bytes_, &digest));
    return digest;
}

void require_ok(const gpulab_device& device, gpulab_status status) {
    if (status != GPULAB_OK) {
        throw std::runtime_error(device.last_error());
    }
}

std::string describe_shortage(const std::string& what, std::uint64_t needed, std::uint64_t free) {
    return text("needs ", size_text(needed), " of ", what, ", and ", size_text(free), " is free");
}

} // namespace gpulab::detail
