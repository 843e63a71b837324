#include "passes.h"
#include "uses.h"

#include <boost/dynamic_bitset.hpp>

#include <ranges>

namespace gpulab::ptx {

// A GPU reads arguments and constants as it needs them, so those take no register.
unsigned most_live_words(const BasicBlocks& blocks, const std::vector<Type>& registers) {
    std::vector<unsigned> words(registers.size());
    for (const BasicBlock& block : blocks) {
        for (const Instruction& instruction : block.instructions) {
            const bool is_free = instruction.name == "cvta" ||
                                 std::ranges::count(instruction.modifiers, "param") != 0 ||
                                 (instruction.name == "mov" &&
                                  instruction.operands.back().kind == Operand::Kind::name);
            for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
                words[reg] = is_written && !is_free ? (registers[reg].bytes() + 3) / 4 : words[reg];
            });
        }
    }
    // Every branch goes forward but those of loops, so a few passes from the end find all.
    constexpr int passes = 3;
    std::vector at_start(blocks.size(), boost::dynamic_bitset<>(registers.size()));
    unsigned most = 0;
    for (std::size_t step = passes * blocks.size(); step-- > 0;) {
        const BasicBlock& block = blocks[step % blocks.size()];
        boost::dynamic_bitset<> live(registers.size());
        for (const std::size_t next : {block.taken, block.next}) {
            live |= next != BasicBlock::none ? at_start[next] : live;
        }
        unsigned count = 0;
        for (std::size_t reg = live.find_first(); reg < live.size(); reg = live.find_next(reg)) {
            count += words[reg];
        }
        for (const Instruction& instruction : block.instructions | std::views::reverse) {
            for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
                count -= is_written && live.test_set(reg, false) ? words[reg] : 0;
            });
            for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
                count += !is_written && !live.test_set(reg) ? words[reg] : 0;
            });
            most = std::max(most, count);
        }
        at_start[step % blocks.size()] = std::move(live);
    }
    return most;
}

} // namespace gpulab::ptx
