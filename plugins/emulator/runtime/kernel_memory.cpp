// Which memory a kernel may reach, and why an address is in none.
#include "heaps.h"
#include "memory.h"
#include "variables.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace gpulab::emulator {
namespace {

bool is_mapped(std::uintptr_t address) {
    const std::size_t page = sysconf(_SC_PAGESIZE);
    return msync(Region(address / page * page, page).data(), page, MS_ASYNC) == 0;
}

std::uintptr_t distance(std::uintptr_t a, std::uintptr_t b) {
    return a < b ? b - a : a - b;
}

// The buffer that an argument of the launch points into and the address is nearest to.
std::optional<Buffer> nearest_argument(const Launch& launch, std::uintptr_t address) {
    std::optional<Buffer> nearest;
    for (const void* pointer : launch.arguments.pointers(*launch.kernel)) {
        const std::optional<Buffer> buffer = buffer_near(reinterpret_cast<std::uintptr_t>(pointer));
        if (buffer &&
            (!nearest || distance(buffer->start, address) < distance(nearest->start, address))) {
            nearest = buffer;
        }
    }
    return nearest;
}

std::string advice_for(Region range, const Buffer& whole, const Launch& launch) {
    const std::uint64_t threads = launch.shape.blocks.volume() * launch.shape.threads.volume();
    const bool is_sized_in_items = !whole.belongs_to_lab() && range.start >= whole.start &&
                                   range.size > 1 && whole.size <= threads &&
                                   2 * whole.size > threads &&
                                   threads - whole.size < launch.shape.threads.volume();
    return is_sized_in_items
               ? "The buffer has a byte for each thread. Sizes are in bytes: allocate "
                 "n * sizeof(type)."
               : bounds_advice(range, whole);
}

} // namespace

// Some GPUs can read the host's static data, so that is allowed, but not within a variable's
// margins.
std::optional<Memory> find_memory(std::uintptr_t address) {
    using enum Memory::Kind;
    if (const std::optional<Buffer> buffer = buffer_near(address)) {
        const bool is_usable = !buffer->freed_at && buffer->holds(address);
        return is_usable ? std::optional(
                               Memory{*buffer, global, name_of(*buffer), buffer->host_may_touch()})
                         : std::nullopt;
    }
    if (const std::optional<Variable> variable = variable_near(address)) {
        const Memory memory{*variable,
                            variable->kind == GPULAB_EMULATOR_CONSTANT_VARIABLE ? constant : global,
                            variable->name(), variable->kind == GPULAB_EMULATOR_MANAGED_VARIABLE};
        return variable->holds(address) ? std::optional(memory) : std::nullopt;
    }
    if (const std::optional<Region> table = table_at(address)) {
        return Memory{*table, unseen, "a table of constants"};
    }
    constexpr std::size_t granule = 256;
    return static_data_at(address)
               ? std::optional(Memory{
                     {address / granule * granule, granule}, unseen, "the host's static data"})
               : std::nullopt;
}

Finding explain_stray_access(const Launch& launch, const std::string& subject, Region range,
                             Place place) {
    const auto outside = [&](Region whole, const std::string& name, Place origin,
                             std::string advice) {
        return error("out_of_bounds",
                     fmt::format("{} {}, which is out of bounds", subject,
                                 describe_part(range, whole, name)),
                     {place, origin}, std::move(advice));
    };
    std::optional<Buffer> buffer = buffer_near(range.start);
    if (buffer && buffer->freed_at) {
        return error("use_after_free",
                     fmt::format("{} {} after it was freed{}", subject, name_of(*buffer),
                                 at(*buffer->freed_at)),
                     {place, buffer->allocated_at, *buffer->freed_at, launch.place},
                     "Move cudaFree below the last launch that uses the buffer.");
    }
    if (const std::optional<Variable> variable = variable_near(range.start)) {
        return outside(*variable, variable->name(), {}, bounds_advice(range, *variable));
    }
    constexpr std::uintptr_t near_null = 1 << 28;
    if (!buffer && range.start < near_null) {
        return error(
            "null_pointer", subject + " through a null pointer", {place, launch.place},
            "Allocate the buffer with cudaMalloc before the launch, and check that it succeeded.");
    }
    if (!buffer && is_mapped(range.start)) {
        const std::optional<HostBlock> origin = host_block_at(range.start);
        return error("host_pointer",
                     subject + " an address that is not device memory: it is the host's",
                     {place, launch.place, origin ? origin->allocated_at : Place()},
                     "Copy the data to a buffer from cudaMalloc, and give the kernel that. Pass "
                     "numbers and structs by value, not by reference.");
    }
    constexpr std::uintptr_t reach_of_an_index = std::uintptr_t{1} << 37;
    buffer = buffer ? buffer : nearest_argument(launch, range.start);
    if (buffer && distance(buffer->start, range.start) < reach_of_an_index) {
        return outside(*buffer, name_of(*buffer), buffer->allocated_at,
                       advice_for(range, *buffer, launch));
    }
    return error("wild_pointer",
                 fmt::format("{} the address {:#x}, which is in no buffer", subject, range.start),
                 {place, launch.place},
                 "Look for a pointer that was never set, or an index far out of range.");
}

} // namespace gpulab::emulator
