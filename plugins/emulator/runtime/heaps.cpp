// gpulab-emulator-cc sends a file's calls of the C and C++ allocators here.
#include "heaps.h"

#include "block.h"
#include "events.h"

#include <cstdlib>
#include <cstring>
#include <map>

namespace gpulab::emulator {
namespace {

// Smaller blocks are mostly strings and nodes, which other libraries free unseen.
constexpr std::size_t least_noted = 64;

struct Heaps {
    std::mutex mutex;
    std::map<std::uintptr_t, HostBlock> host_blocks; // by end
    Region device_heap;
    std::map<std::uintptr_t, std::size_t> free_parts;
    std::map<std::uintptr_t, std::size_t> used_parts;
};

Heaps& heaps() {
    static auto* instance = new Heaps;
    return *instance;
}

Region take_part(std::size_t bytes) {
    Heaps& all = heaps();
    const std::lock_guard lock(all.mutex);
    if (all.device_heap.size == 0) {
        void* memory = allocate(device_heap_bytes, Use::heap);
        all.device_heap = {memory, memory == nullptr ? 0 : device_heap_bytes};
        all.free_parts = {{all.device_heap.start, all.device_heap.size}};
    }
    for (auto [start, size] : all.free_parts) { // copies, as the entry is erased
        if (bytes <= size) {
            const std::size_t taken = std::min(size, (bytes / 16 + 1) * 16);
            all.free_parts.erase(start);
            if (taken < size) {
                all.free_parts[start + taken] = size - taken;
            }
            all.used_parts[start] = taken;
            return {start, taken};
        }
    }
    return {};
}

void* device_allocate(std::size_t bytes) {
    const Region part = take_part(bytes);
    if (part.size != 0 && Block::running()->is_watched()) {
        notify(MemoryReused{part});
    }
    return part.data();
}

void device_free(void* memory, Place place) {
    Heaps& all = heaps();
    std::unique_lock lock(all.mutex);
    const auto used = all.used_parts.extract(reinterpret_cast<std::uintptr_t>(memory));
    if (!used) {
        lock.unlock();
        Block& block = *Block::running();
        block.stop({error("bad_free",
                          block.thread_name() + " frees memory that is already free, or that no "
                                                "kernel got from malloc or new",
                          {place}, "Free each block once, and what cudaMalloc gave with cudaFree."),
                    cudaErrorLaunchFailure, Harm::crash});
    }
    auto part = all.free_parts.emplace(used.key(), used.mapped()).first;
    if (const auto next = all.free_parts.extract(part->first + part->second)) {
        part->second += next.mapped();
    }
    if (part != all.free_parts.begin()) {
        if (auto& [start, size] = *std::prev(part); start + size == part->first) {
            size += part->second;
            all.free_parts.erase(part);
        }
    }
}

void* noted(void* memory, std::size_t bytes, Place place) {
    if (memory != nullptr && bytes >= least_noted) {
        const HostBlock block{{memory, bytes}, place};
        const std::lock_guard lock(heaps().mutex);
        auto& blocks = heaps().host_blocks;
        auto stale = blocks.upper_bound(block.start);
        while (stale != blocks.end() && stale->second.overlaps(block)) {
            stale = blocks.erase(stale);
        }
        blocks.emplace(block.end(), block);
    }
    return memory;
}

// False if that has freed it.
bool is_host_block(void* memory, Place place) {
    if (memory == nullptr) {
        return false;
    }
    if (Block::running() != nullptr) {
        device_free(memory, place);
        return false;
    }
    const std::lock_guard lock(heaps().mutex);
    auto& blocks = heaps().host_blocks;
    const auto found = blocks.upper_bound(reinterpret_cast<std::uintptr_t>(memory));
    if (found != blocks.end() && found->second.data() == memory) {
        blocks.erase(found);
    }
    return true;
}

} // namespace

bool is_device_heap_in_use() {
    return heaps().device_heap.size != 0;
}

void forget_device_heap() {
    heaps().device_heap = {};
    heaps().used_parts.clear();
}

std::optional<HostBlock> host_block_at(std::uintptr_t address) {
    const std::lock_guard lock(heaps().mutex);
    const auto found = heaps().host_blocks.upper_bound(address);
    const bool holds = found != heaps().host_blocks.end() && found->second.holds(address);
    return holds ? std::optional(found->second) : std::nullopt;
}

} // namespace gpulab::emulator

using namespace gpulab::emulator;

#pragma GCC visibility push(default)
extern "C" {

void* gpulab_emulator_malloc(std::size_t bytes) {
    return Block::running() != nullptr ? device_allocate(bytes)
                                       : noted(std::malloc(bytes), bytes, CALLER);
}

void* gpulab_emulator_calloc(std::size_t count, std::size_t size) {
    // The compiler makes this call out of a malloc and a memset.
    if (Block::running() != nullptr) {
        void* memory = device_allocate(count * size);
        return memory == nullptr ? nullptr : std::memset(memory, 0, count * size);
    }
    return noted(std::calloc(count, size), count * size, CALLER);
}

void* gpulab_emulator_realloc(void* memory, std::size_t bytes) {
    is_host_block(memory, CALLER);
    return noted(std::realloc(memory, bytes), bytes, CALLER);
}

void gpulab_emulator_free(void* memory) {
    if (is_host_block(memory, CALLER)) {
        std::free(memory);
    }
}

// The forms for arrays come here too.
void* gpulab_emulator_new(std::size_t bytes) {
    return Block::running() != nullptr ? device_allocate(bytes)
                                       : noted(operator new(bytes), bytes, CALLER);
}

void gpulab_emulator_delete(void* memory) {
    if (is_host_block(memory, CALLER)) {
        operator delete(memory);
    }
}
}
#pragma GCC visibility pop
