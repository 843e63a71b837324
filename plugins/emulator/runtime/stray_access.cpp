#include "stray_access.h"

#include "block.h"
#include "heaps.h"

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

// `is_own` is true for a buffer that the program has allocated itself.
std::string bounds_advice(Region range, Region whole, const Launch& launch, bool is_own = false) {
    if (range.start < whole.start) {
        return "The index is negative. Test it before use, and compute a product that may pass "
               "2^31 in 64 bits.";
    }
    const std::uint64_t threads = launch.shape.blocks.volume() * launch.shape.threads.volume();
    const bool is_sized_in_items = is_own && range.size > 1 && whole.size <= threads &&
                                   2 * whole.size > threads &&
                                   threads - whole.size < launch.shape.threads.volume();
    return is_sized_in_items
               ? "The buffer has a byte for each thread. Sizes are in bytes: allocate "
                 "n * sizeof(type)."
               : "Let only threads whose index is below the size touch it, or make it "
                 "larger.";
}

} // namespace

std::string describe_part(Region part, Region whole, const std::string& name) {
    const auto offset = static_cast<std::intptr_t>(part.start - whole.start);
    if (part.size == whole.size && offset == 0) {
        return name;
    }
    const auto size = static_cast<std::intptr_t>(part.size);
    if (size > 1 && offset % size == 0 && whole.size % part.size == 0) {
        return fmt::format("element {} of {} ({} elements of {} bytes)", offset / size, name,
                           whole.size / part.size, size);
    }
    const std::string bytes = size == 1 ? fmt::format("byte {}", offset)
                                        : fmt::format("bytes {} to {}", offset, offset + size - 1);
    return fmt::format("{} of {} ({} bytes)", bytes, name, whole.size);
}

Finding explain_stray_access(const Block& block, Region range, const char* verb, Place place) {
    const Launch& launch = block.launch();
    const std::string subject = fmt::format("{} {}", block.thread_name(), verb);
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
        return outside(*variable, variable->name(), {}, bounds_advice(range, *variable, launch));
    }
    const Region shared = block.dynamic_shared();
    if (Region(shared.start, hardware::most_shared_per_block)
            .widened(shared_margin)
            .holds(range.start)) {
        return outside(
            shared, "dynamic shared memory", launch.place,
            range.start < shared.start ? bounds_advice(range, shared, launch)
            : shared.size == 0
                ? "The launch gives no size. Give it, in bytes, as the third value between "
                  "<<< and >>>."
                : "The third value between <<< and >>> is its size in bytes: make that "
                  "larger, or keep the index below it.");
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
                       bounds_advice(range, *buffer, launch, !buffer->belongs_to_lab()));
    }
    return error("wild_pointer",
                 fmt::format("{} the address {:#x}, which is in no buffer", subject, range.start),
                 {place, launch.place},
                 "Look for a pointer that was never set, or an index far out of range.");
}

} // namespace gpulab::emulator
