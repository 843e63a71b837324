// Where each thread of a block is, and what its memory holds.
#pragma once

#include "tables.h"

#include "../engine/block.h"

namespace gpulab::emulator::debug {

struct Thread {
    enum class State { running, ready, at_barrier, in_warp_call, polling, not_started, ended };

    const Block* block = nullptr; // null for host code
    unsigned index = 0;

    const Warp& warp() const { return block->warp(index / hardware::warp_size); }
    unsigned lane() const { return index % hardware::warp_size; }
    std::string name() const { return block->thread_name(index); }
    State state() const;
    // Of the barrier or the call in which it waits.
    Place waiting_place() const;
    // The number of the one that it has reached last. None in a library's kernel.
    std::optional<std::uint32_t> statement() const;
};

// A call of a function, which may have been inlined.
struct Call {
    const Position* position;
    std::uint32_t variables; // where their block is on the stack
};
// The innermost comes first.
std::vector<Call> calls_of(Thread thread);

// The host's address for a pointer to global or shared memory.
std::uintptr_t host_address(const Block* block, std::uint64_t pointer);
// Null if the pointer is to no buffer or variable. The result lasts until the next call.
const Memory* memory_of(const Block* block, std::uint64_t pointer);
// Throws BadRequest.
void read_memory(Thread thread, std::uint64_t pointer, std::span<std::byte> bytes);

} // namespace gpulab::emulator::debug
