// The passes that make a function ready to run, in their order.
#pragma once

#include "program.h"

namespace gpulab::ptx {

// Instructions with no branch between them.
struct BasicBlock {
    static constexpr std::size_t none = ~std::size_t{0};

    std::vector<Instruction> instructions{};
    // Lanes for which the condition holds go on to `taken`, and the others to `next`.
    std::optional<Operand> condition{};
    std::size_t taken = none;
    std::size_t next = none; // none after a ret, an exit or a trap
    Line line{};             // of the branch
};

using BasicBlocks = std::vector<BasicBlock>;

// The first block is the entry. A guarded instruction becomes a block that lanes may skip.
BasicBlocks split_into_blocks(const Body& body);

// Lanes that have parted run in the order of the blocks, and so meet again as early as they can:
// every branch goes forward, except one from the end of each loop.
BasicBlocks order_blocks(BasicBlocks blocks);

// For a kernel. What is the same in every block of a launch moves to a new first block, which a
// warp runs only once.
BasicBlocks hoist_invariants(BasicBlocks blocks, std::size_t registers, std::size_t parameters);

// The most words of 32 bits that a thread needs at once.
unsigned most_live_words(const BasicBlocks& blocks, const std::vector<Type>& registers);

// Where each register is kept. Those that live only within a block share their places, so that a
// warp's registers fit the caches.
struct RegisterPlaces {
    std::vector<std::uint32_t> offsets;
    std::uint32_t bytes = 0;
};
// A register has a value for each lane: a bit if it is a predicate, and otherwise 32 bits or more.
RegisterPlaces place_registers(const BasicBlocks& blocks, const std::vector<Type>& registers);

} // namespace gpulab::ptx
