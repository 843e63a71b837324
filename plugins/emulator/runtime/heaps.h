// What malloc and new hand out: in a kernel, and in the program's host code.
#pragma once

#include "../engine/natives.h"

#include <optional>

namespace gpulab::emulator {

constexpr std::size_t default_heap_bytes = std::size_t{8} << 20;
// It may change until a kernel first allocates.
inline constinit std::size_t device_heap_bytes = default_heap_bytes;
bool is_device_heap_in_use();
void forget_device_heap();
void allocate_in_kernel(NativeCall& call);
void free_in_kernel(NativeCall& call);

struct HostBlock : Region {
    Place allocated_at;
};

// The block of host memory that the address is in, if CUDA source allocated it.
std::optional<HostBlock> host_block_at(std::uintptr_t address);

// The host's own memory that a graph will use, which may end before that.
struct LentMemory : Region {
    std::optional<Place> ended_at{};
    bool is_variable = false;
    Place allocated_at{};
};
std::shared_ptr<const LentMemory> lend_host_memory(Region memory);

} // namespace gpulab::emulator
