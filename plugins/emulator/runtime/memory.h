// Device memory. Buffers lie far apart, so that a wrong index seldom lands in another.
#pragma once

#include "buffer_names.h"

#include "../engine/memory.h"

#include <optional>
#include <span>
#include <vector>

namespace gpulab::emulator {

bool is_poison(std::span<const std::byte> bytes);

enum class Use {
    device,
    lab,  // a variant must not free it
    heap, // what malloc in a kernel hands out
    managed,
    pinned,
    lab_pinned, // a variant must not free this either
    registered  // the program's own memory, after cudaHostRegister
};

struct Buffer : Region {
    Use use = Use::device;
    Place allocated_at;
    const BufferName* variable = nullptr;
    std::optional<Place> freed_at;

    bool belongs_to_lab() const { return use == Use::lab || use == Use::lab_pinned; }
    bool is_on_host() const { return use >= Use::pinned; }
    bool host_may_touch() const { return use >= Use::managed; }
};

// All buffers lie in here, which is mostly far from the host's own memory.
inline constinit Region buffer_zone;

// Null if the device or the host has too little memory.
void* allocate(std::uint64_t bytes, Use use, Place place = {},
               const BufferName* variable = nullptr);
void register_host_memory(Region memory, Place place);
// The buffer must be live.
void release(const Buffer& buffer, Place place = {});
std::uint64_t free_bytes();

// The buffer that the address is in, or in the margins of. It may have been freed not long ago.
std::optional<Buffer> buffer_near(std::uintptr_t address);
std::vector<Buffer> live_buffers();

// Reports a fault if plain host code has written just outside a buffer.
void check_margins();

// "the device buffer 'out'"
std::string name_of(const Buffer& buffer);

} // namespace gpulab::emulator
