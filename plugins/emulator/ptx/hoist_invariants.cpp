#include "passes.h"
#include "uses.h"

#include <utility>

namespace gpulab::ptx {
namespace {

// Each result needs a place of its own, and too many would not fit the caches.
constexpr std::size_t most_hoisted = 192;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// It cannot fail, and its result depends only on its operands.
bool is_pure(const Instruction& instruction, std::size_t parameters) {
    if (instruction.name == "ld") {
        const Operand& address = instruction.operands.back();
        return std::ranges::count(instruction.modifiers, "param") > 0 &&
               address.kind == Operand::Kind::variable && address.index < parameters;
    }
    return is_one_of(instruction.name,
                     {"mov", "cvta", "cvt", "add", "sub", "mul", "mad", "shl", "shr", "and", "or",
                      "xor", "not", "neg", "min", "max", "bfe", "setp", "selp"}) &&
           std::ranges::count(instruction.modifiers, "cc") == 0;
}

} // namespace

BasicBlocks hoist_invariants(BasicBlocks blocks, std::size_t registers, std::size_t parameters) {
    std::vector<unsigned> writers(registers);
    for (const BasicBlock& block : blocks) {
        for (const Instruction& instruction : block.instructions) {
            for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
                writers[reg] += is_written ? 1 : 0;
            });
        }
    }
    std::vector<bool> is_invariant(registers);
    BasicBlock prologue{.next = 1};
    const auto hoist = [&](const Instruction& instruction) {
        bool is_hoisted = prologue.instructions.size() < most_hoisted &&
                          !instruction.operands.empty() && is_pure(instruction, parameters);
        for_each_use(instruction, [&](std::uint32_t reg, bool is_written) {
            is_hoisted = is_hoisted && (is_written ? writers[reg] == 1 : is_invariant[reg]);
        });
        for (const Operand& operand : instruction.operands) {
            const std::string_view name = operand.name.substr(0, operand.name.find('.'));
            is_hoisted = is_hoisted && (!name.starts_with('%') ||
                                        is_one_of(name, {"%tid", "%ntid", "%nctaid", "%laneid"}));
        }
        if (is_hoisted) {
            for_each_use(instruction,
                         [&](std::uint32_t reg, bool /*is_written*/) { is_invariant[reg] = true; });
            prologue.instructions.push_back(instruction);
        }
        return is_hoisted;
    };
    for (BasicBlock& block : blocks) {
        for (Instruction& instruction : std::exchange(block.instructions, {})) {
            if (!hoist(instruction)) {
                block.instructions.push_back(std::move(instruction));
            }
        }
        for (std::size_t* target : {&block.taken, &block.next}) {
            *target += *target == BasicBlock::none ? 0 : 1;
        }
    }
    blocks.insert(blocks.begin(), std::move(prologue));
    return blocks;
}

} // namespace gpulab::ptx
