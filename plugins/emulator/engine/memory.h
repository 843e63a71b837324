// The pieces of memory that a kernel can reach, and how its pointers tell them apart.
#pragma once

#include "finding.h"
#include "region.h"

#include <optional>

namespace gpulab::emulator {

class Block;
struct Launch;

// Fills what a GPU leaves undefined, so that no program is right by relying on zeros.
constexpr std::byte poison{0xcd};
constexpr std::uint64_t poison_word = 0xcdcdcdcdcdcdcdcd;

// A pointer to global memory is the host's own. One to shared or local memory is an offset, plus
// one of these.
constexpr std::uint64_t shared_window = 0x5180'0000'0000'0000;
constexpr std::uint64_t local_window = 0x5280'0000'0000'0000;
constexpr bool is_in_window(std::uint64_t pointer, std::uint64_t window) {
    return pointer >> 56 == window >> 56;
}

// For the shared memory of another block in the cluster, the offset also has that block's rank + 1
// from this bit on.
constexpr unsigned block_shift = 24;
constexpr std::uint64_t block_mask = 0xffULL << block_shift;

// A buffer, a variable or the like.
struct Memory : Region {
    enum class Kind {
        global,
        constant,
        shared,
        unseen // arguments and the compiler's tables, which are neither checked nor counted
    };

    Kind kind = Kind::unseen;
    std::string name{};
    bool host_may_touch = false;
    const Block* owner = nullptr;  // of shared memory
    mutable void* notes = nullptr; // for the checks
};

// "element 7 of NAME (64 elements of 4 bytes)"
std::string describe_part(Region part, Region whole, const std::string& name);
// For an access outside `whole`.
std::string bounds_advice(Region range, Region whole);

// The runtime defines these two. The first finds the global memory that holds the address.
std::optional<Memory> find_memory(std::uintptr_t address);
// Names the one cause of an access that is in no memory. `subject` is like "thread 0 of block 0
// reads".
Finding explain_stray_access(const Launch& launch, const std::string& subject, Region range,
                             Place place);

} // namespace gpulab::emulator
