#include "passes.h"
#include "uses.h"

#include <algorithm>
#include <utility>

namespace gpulab::ptx {
namespace {

struct Life {
    const BasicBlock* block = nullptr;
    const Instruction* last_use = nullptr; // null if it is the block's condition
    bool outlives_block = false;
};

std::vector<Life> lives_of(const BasicBlocks& blocks, std::size_t registers) {
    std::vector<Life> lives(registers);
    for (const BasicBlock& block : blocks) {
        const auto note = [&](std::uint32_t reg, bool is_written, const Instruction* user) {
            Life& life = lives[reg];
            const bool outlives = life.block == nullptr ? !is_written : life.block != &block;
            life = {&block, user, life.outlives_block || outlives};
        };
        for (const Instruction& instruction : block.instructions) {
            for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
                note(reg, is_written, &instruction);
            });
        }
        if (block.condition) {
            for_each_register(*block.condition,
                              [&](std::uint32_t reg) { note(reg, false, nullptr); });
        }
    }
    return lives;
}

} // namespace

// Each lane keeps to its own part of a place, so lanes in different blocks can share one.
RegisterPlaces place_registers(const BasicBlocks& blocks, const std::vector<Type>& registers) {
    constexpr std::uint32_t unplaced = ~0U;
    const std::vector<Life> lives = lives_of(blocks, registers.size());
    RegisterPlaces places{std::vector(registers.size(), unplaced)};
    const auto bytes_of = [&](std::uint32_t reg) {
        const Type type = registers[reg];
        return type.kind == Type::Kind::pred ? 32 : 32 * std::max(type.bytes(), 4U);
    };
    std::map<std::uint32_t, std::vector<std::uint32_t>> free_by_size;
    const auto place = [&](std::uint32_t reg) {
        std::vector<std::uint32_t>& free = free_by_size[bytes_of(reg)];
        if (places.offsets[reg] != unplaced) {
            return;
        }
        if (free.empty() || lives[reg].outlives_block) {
            places.offsets[reg] = std::exchange(places.bytes, places.bytes + bytes_of(reg));
        } else {
            places.offsets[reg] = free.back();
            free.pop_back();
        }
    };
    const auto release = [&](std::uint32_t reg, const Instruction* user) {
        std::vector<std::uint32_t>& free = free_by_size[bytes_of(reg)];
        if (!lives[reg].outlives_block && lives[reg].last_use == user &&
            std::ranges::count(free, places.offsets[reg]) == 0) {
            free.push_back(places.offsets[reg]);
        }
    };
    for (const BasicBlock& block : blocks) {
        for (const Instruction& instruction : block.instructions) {
            for_each_use(instruction, [&](std::uint32_t reg, bool) { place(reg); });
            for_each_use(instruction, [&](std::uint32_t reg, bool) { release(reg, &instruction); });
        }
        if (block.condition) {
            for_each_register(*block.condition, [&](std::uint32_t reg) {
                place(reg);
                release(reg, nullptr);
            });
        }
    }
    return places;
}

} // namespace gpulab::ptx
