// gpulab-emulator-cc sends a file's calls of the C and C++ allocators here.
#include "heaps.h"

#include "../engine/grid.h"
#include "events.h"

#include "../engine/debug_info.h"

#include <emulator/abi.h>
#include <malloc.h>

#include <cstdlib>
#include <cstring>
#include <map>

namespace gpulab::emulator {
namespace {

// Smaller blocks are mostly strings and nodes, which other libraries free unseen.
constexpr std::size_t least_noted = 64;

struct Heaps {
    std::recursive_mutex mutex;
    std::map<std::uintptr_t, HostBlock> host_blocks;               // by end
    std::multimap<std::uintptr_t, std::weak_ptr<LentMemory>> lent; // by start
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

// False if it was not in use.
bool give_back(std::uintptr_t memory) {
    Heaps& all = heaps();
    const std::lock_guard lock(all.mutex);
    const auto used = all.used_parts.extract(memory);
    if (!used) {
        return false;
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
    return true;
}

// The heap goes back to how it is now, when the dry run ends.
void keep_for_dry_run(const NativeCall& call) {
    if (DryRun* dry_run = call.warp.block.grid().dry_run();
        dry_run != nullptr && dry_run->at_end.empty()) {
        dry_run->at_end.emplace_back([free = heaps().free_parts, used = heaps().used_parts] {
            const Region whole = heaps().device_heap;
            heaps().free_parts = used.empty() ? decltype(free){{whole.start, whole.size}} : free;
            heaps().used_parts = used;
        });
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

// The place is found now, since it may be a library's code that frees the memory.
void end_lent_memory(Region memory, bool is_variable, const void* code) {
    auto& lent = heaps().lent;
    for (auto each = lent.lower_bound(memory.start);
         each != lent.end() && memory.holds(each->first); each = lent.erase(each)) {
        if (const std::shared_ptr<LentMemory> use = each->second.lock()) {
            use->ended_at = own_place(code);
            use->is_variable = is_variable;
        }
    }
}

void forget_block(void* memory, const void* code) {
    const std::lock_guard lock(heaps().mutex);
    if (!heaps().lent.empty()) {
        end_lent_memory({memory, malloc_usable_size(memory)}, false, code);
    }
    auto& blocks = heaps().host_blocks;
    const auto found = blocks.upper_bound(reinterpret_cast<std::uintptr_t>(memory));
    if (found != blocks.end() && found->second.data() == memory) {
        blocks.erase(found);
    }
}

} // namespace

void allocate_in_kernel(NativeCall& call) {
    keep_for_dry_run(call);
    const Region part = take_part(call.argument<std::size_t>(0));
    if (part.size != 0 && call.warp.block.is_checked()) {
        notify(MemoryReused{part});
    }
    call.set_result(part.start);
}

void free_in_kernel(NativeCall& call) {
    keep_for_dry_run(call);
    if (const auto memory = call.argument<std::uintptr_t>(0); memory != 0 && !give_back(memory)) {
        call.stop("bad_free",
                  "frees memory that is already free, or that no kernel got from malloc or new",
                  "Free each block once, and what cudaMalloc gave with cudaFree.");
    }
}

bool is_device_heap_in_use() {
    return heaps().device_heap.size != 0;
}

void forget_device_heap() {
    heaps().device_heap = {};
    heaps().used_parts.clear();
}

std::shared_ptr<const LentMemory> lend_host_memory(Region memory) {
    const std::optional<HostBlock> block = host_block_at(memory.start);
    auto use = std::make_shared<LentMemory>(
        LentMemory{memory, {}, false, block ? block->allocated_at : Place()});
    const std::lock_guard lock(heaps().mutex);
    heaps().lent.emplace(memory.start, use);
    return use;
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
    return noted(std::malloc(bytes), bytes, CALLER);
}

void* gpulab_emulator_calloc(std::size_t count, std::size_t size) {
    return noted(std::calloc(count, size), count * size, CALLER);
}

void* gpulab_emulator_realloc(void* memory, std::size_t bytes) {
    forget_block(memory, CALLER);
    return noted(std::realloc(memory, bytes), bytes, CALLER);
}

void gpulab_emulator_free(void* memory) {
    forget_block(memory, CALLER);
    std::free(memory);
}

void gpulab_emulator_variable_ends(const void* address, std::uint64_t bytes) {
    const std::lock_guard lock(heaps().mutex);
    end_lent_memory({address, bytes}, true, CALLER);
}

// The forms for arrays come here too.
void* gpulab_emulator_new(std::size_t bytes) {
    return noted(operator new(bytes), bytes, CALLER);
}

void gpulab_emulator_delete(void* memory) {
    forget_block(memory, CALLER);
    operator delete(memory);
}
}
#pragma GCC visibility pop
