#include "passes.h"

#include <set>
#include <utility>

namespace gpulab::ptx {

BasicBlocks split_into_blocks(const Body& body) {
    const std::set<std::size_t> labelled(body.labels.begin(), body.labels.end());
    std::map<std::size_t, std::size_t> block_at;
    std::vector<std::pair<std::size_t, std::size_t>> branches; // a block, and its label's place
    BasicBlocks blocks(1);
    const auto start_block = [&](bool is_reached) {
        blocks.back().next = is_reached ? blocks.size() : BasicBlock::none;
        blocks.emplace_back();
    };
    for (std::size_t at = 0; at <= body.instructions.size(); ++at) {
        if (labelled.contains(at)) {
            start_block(true);
            block_at[at] = blocks.size() - 1;
        }
        Instruction instruction =
            at < body.instructions.size() ? body.instructions[at] : Instruction{"ret", "ret"};
        const std::optional<Operand> guard = std::exchange(instruction.guard, std::nullopt);
        const std::size_t before = blocks.size() - 1;
        blocks[before].condition = guard;
        blocks[before].line = instruction.line;
        if (instruction.name == "bra" && instruction.operands.size() == 1 &&
            instruction.operands[0].kind == Operand::Kind::label) {
            branches.emplace_back(before, body.labels[instruction.operands[0].index]);
            start_block(true);
            continue;
        }
        if (guard) {
            start_block(true);
            blocks[before].condition->is_negated = !guard->is_negated;
            blocks[before].taken = before + 2;
        }
        const bool is_last =
            instruction.name == "ret" || instruction.name == "exit" || instruction.name == "trap";
        blocks.back().instructions.push_back(std::move(instruction));
        if (guard || is_last) {
            start_block(!is_last);
        }
    }
    for (const auto& [from, to] : branches) {
        (blocks[from].condition ? blocks[from].taken : blocks[from].next) = block_at.at(to);
    }
    return blocks;
}

} // namespace gpulab::ptx
