#include "memory.h"

#include "../engine/hardware.h"
#include "../engine/report.h"
#include "../engine/settings.h"
#include "events.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

namespace gpulab::emulator {
namespace {

constexpr std::size_t buffer_alignment = 256;
constexpr std::size_t fault_zone_bytes = std::size_t{1} << 20;
constexpr std::size_t most_freed = 1024;

// Addresses are asked for in a range that Linux leaves unused, far apart, and not used again. So a
// stale or stray pointer seldom lands in another buffer. Any other address works too.
constexpr std::uintptr_t first_address = 0x2000'0000'0000;
constexpr std::uintptr_t address_range = 0x1000'0000'0000;
constexpr std::size_t spacing = std::size_t{16} << 20;

// Larger buffers are left as zeros, so that pages which are never used cost nothing.
constexpr std::size_t most_poison = std::size_t{16} << 20;
constexpr std::size_t most_poison_when_checked = std::size_t{1} << 30;

// Linux allows a process 65,530 mappings, and each costs a page. So when a program has very many
// buffers, the small ones share mappings, with a margin between them.
constexpr std::size_t most_mapped = 8192;
constexpr std::size_t most_packed_bytes = std::size_t{1} << 20;
constexpr std::size_t shelf_bytes = std::size_t{16} << 20;

// The buffer ends as near to the upper guard as its alignment allows. The rest of `usable` is
// poison.
struct Mapping {
    Buffer buffer;
    Region usable;
    bool is_packed = false;

    bool is_own() const { return buffer.use != Use::registered; }
    Region whole() const { return usable.widened(is_own() && !is_packed ? fault_zone_bytes : 0); }
    std::span<std::byte> before() const { return {usable.data(), buffer.data()}; }
    std::span<std::byte> after() const {
        return {buffer.data() + buffer.size, usable.end() - buffer.end()};
    }
};

struct Heap {
    std::mutex mutex;
    std::map<std::uintptr_t, Mapping> by_end;
    std::deque<Region> freed; // still mapped, with no access
    Region shelf;             // what is left of the mapping that small buffers share
    std::multimap<std::size_t, Region> spare; // of the shelves, by size
    std::size_t mapped = 0;
    std::uint64_t used = 0;
    std::uintptr_t next_offset = 0;

    auto near(std::uintptr_t address) {
        const auto found = by_end.upper_bound(address);
        return found != by_end.end() && found->second.whole().holds(address) ? found : by_end.end();
    }

    void unmap_freed(std::size_t kept) {
        for (; freed.size() > kept; freed.pop_front()) {
            if (by_end.extract(freed.front().end()).mapped().is_packed) {
                spare.emplace(freed.front().size, freed.front());
            } else {
                munmap(freed.front().data(), freed.front().size);
                --mapped;
            }
        }
    }
};

Heap& heap() {
    static auto* instance = new Heap;
    return *instance;
}

std::uint64_t host_bytes_available() {
    std::ifstream table("/proc/meminfo");
    std::uint64_t kibibytes = 0;
    for (std::string word; table >> word;) {
        if (word == "MemAvailable:" && table >> kibibytes) {
            return kibibytes << 10;
        }
    }
    return hardware::memory;
}

// Usable memory between guards, or an empty region.
Region map_between_guards(std::size_t bytes) {
    const Region wanted(first_address + heap().next_offset + fault_zone_bytes,
                        bytes + 2 * fault_zone_bytes);
    heap().next_offset = (heap().next_offset + round_up(bytes, spacing) + spacing) % address_range;
    void* whole = mmap(wanted.data(), wanted.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED) {
        return {};
    }
    const Region usable(static_cast<std::byte*>(whole) + fault_zone_bytes, bytes);
    if (mprotect(usable.data(), bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(whole, wanted.size);
        return {};
    }
    return usable;
}

Region take_from_shelf(std::size_t bytes) {
    if (const auto spare = heap().spare.extract(bytes)) {
        return spare.mapped();
    }
    Region& shelf = heap().shelf;
    shelf = shelf.size < bytes ? map_between_guards(shelf_bytes) : shelf;
    return shelf.size < bytes
               ? Region()
               : Region(std::exchange(shelf, {shelf.start + bytes, shelf.size - bytes}).start,
                        bytes);
}

std::optional<Buffer> new_buffer(std::uint64_t bytes, Use use, Place place,
                                 const BufferName* variable) {
    const std::lock_guard lock(heap().mutex);
    const std::uint64_t device_bytes = Buffer{{}, use}.is_on_host() ? 0 : bytes;
    if (device_bytes > hardware::memory - heap().used ||
        (bytes > most_poison && bytes > host_bytes_available())) {
        return std::nullopt;
    }
    const std::size_t padded = round_up(bytes, buffer_alignment);
    const std::size_t pages = round_up(padded, sysconf(_SC_PAGESIZE));
    const bool is_packed = heap().mapped >= most_mapped && bytes <= most_packed_bytes;
    Region usable = is_packed
                        ? take_from_shelf(round_up(bytes + buffer_alignment / 2, buffer_alignment))
                        : map_between_guards(pages);
    if (usable.start == 0 && !is_packed) {
        heap().unmap_freed(0);
        usable = map_between_guards(pages);
    }
    if (usable.start == 0) {
        return std::nullopt;
    }
    if (!is_packed) {
        madvise(usable.data(), usable.size, MADV_HUGEPAGE);
        ++heap().mapped;
    }
    const Mapping mapping{
        {{is_packed ? usable.start : usable.end() - padded, bytes}, use, place, variable},
        usable,
        is_packed};
    const bool is_checked =
        settings.checks != Checks::none && (use == Use::device || use == Use::managed);
    const bool is_filled = bytes <= (is_checked ? most_poison_when_checked : most_poison);
    std::ranges::fill(is_filled ? std::span(usable.data(), usable.size) : mapping.before(), poison);
    std::ranges::fill(mapping.after(), poison);
    heap().by_end.emplace(mapping.whole().end(), mapping);
    heap().used += device_bytes;
    buffer_zone = buffer_zone.joined(mapping.whole());
    return mapping.buffer;
}

void check(const Mapping& mapping) {
    if (mapping.buffer.freed_at || !mapping.buffer.host_may_touch()) {
        return;
    }
    const bool before = !is_poison(mapping.before());
    if (before || !is_poison(mapping.after())) {
        report().fail(
            {error("out_of_bounds",
                   fmt::format("host code wrote {} of a buffer of {} bytes",
                               before ? "before the start" : "past the end", mapping.buffer.size),
                   {mapping.buffer.allocated_at},
                   "Keep the index below the size, or make the buffer larger."),
             cudaErrorIllegalAddress, FaultKind::crash});
        std::ranges::fill(mapping.before(), poison);
        std::ranges::fill(mapping.after(), poison);
    }
}

} // namespace

bool is_poison(std::span<const std::byte> bytes) {
    return bytes.empty() || (bytes[0] == poison &&
                             std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

void* allocate(std::uint64_t bytes, Use use, Place place, const BufferName* variable) {
    const std::optional<Buffer> buffer = new_buffer(bytes, use, place, variable);
    return buffer ? buffer->data() : nullptr;
}

void register_host_memory(Region memory, Place place) {
    const Buffer buffer{memory, Use::registered, place};
    {
        const std::lock_guard lock(heap().mutex);
        heap().by_end.emplace(memory.end(), Mapping{buffer, memory});
    }
    notify(HostMemoryRegistered{buffer});
}

void release(const Buffer& buffer, Place place) {
    notify(BufferReleased{buffer});
    const std::lock_guard lock(heap().mutex);
    const auto found = heap().near(buffer.start);
    Mapping& mapping = found->second;
    if (!mapping.is_own()) {
        heap().by_end.erase(found);
        return;
    }
    check(mapping);
    mapping.buffer.freed_at = place;
    heap().used -= buffer.is_on_host() ? 0 : buffer.size;
    if (!mapping.is_packed) {
        mprotect(mapping.usable.data(), mapping.usable.size, PROT_NONE);
        madvise(mapping.usable.data(), mapping.usable.size, MADV_DONTNEED);
    }
    heap().freed.push_back(mapping.whole());
    heap().unmap_freed(most_freed);
}

std::uint64_t free_bytes() {
    const std::lock_guard lock(heap().mutex);
    return std::min(hardware::memory - heap().used, host_bytes_available());
}

std::optional<Buffer> buffer_near(std::uintptr_t address) {
    const std::lock_guard lock(heap().mutex);
    const auto found = heap().near(address);
    return found == heap().by_end.end() ? std::nullopt : std::optional(found->second.buffer);
}

std::vector<Buffer> live_buffers() {
    const std::lock_guard lock(heap().mutex);
    std::vector<Buffer> buffers;
    for (const auto& [end, mapping] : heap().by_end) {
        if (!mapping.buffer.freed_at) {
            buffers.push_back(mapping.buffer);
        }
    }
    return buffers;
}

void check_margins() {
    const std::lock_guard lock(heap().mutex);
    for (const auto& [end, mapping] : heap().by_end) {
        check(mapping);
    }
}

std::string name_of(const Buffer& buffer) {
    if (buffer.use == Use::heap) {
        return "the heap of malloc and new";
    }
    const char* kind = buffer.is_on_host()          ? "pinned"
                       : buffer.use == Use::managed ? "managed"
                                                    : "device";
    return buffer.variable == nullptr || buffer.variable->is_shared
               ? fmt::format("a {} buffer", kind)
               : fmt::format("the {} buffer '{}'", kind, buffer.variable->text);
}

} // namespace gpulab::emulator
