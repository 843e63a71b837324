// Which registers an instruction reads and writes.
#pragma once

#include "program.h"

#include <algorithm>

namespace gpulab::ptx {

// These have no result, although their first operand may be a register.
inline bool has_result(const Instruction& instruction) {
    const std::string_view name = instruction.name;
    if (name == "bar" || name == "barrier") {
        return std::ranges::count(instruction.modifiers, "red") > 0;
    }
    return name != "call" && name != "nanosleep" && !instruction.operands.empty() &&
           !instruction.operands[0].is_address;
}

template <class Visit>
void for_each_register(const Operand& operand, Visit visit) {
    if (operand.kind == Operand::Kind::reg) {
        visit(operand.index);
    }
    for (const Operand& part : operand.parts) {
        for_each_register(part, visit);
    }
}

// Calls `visit(register, is_written)`, for the instruction's results last.
template <class Visit>
void for_each_use(const Instruction& instruction, Visit visit) {
    for (std::size_t i = instruction.operands.size(); i-- > 0;) {
        for_each_register(instruction.operands[i], [&](std::uint32_t reg) {
            visit(reg, i == 0 && has_result(instruction));
        });
    }
    if (instruction.second_result) {
        for_each_register(*instruction.second_result, [&](std::uint32_t reg) { visit(reg, true); });
    }
}

} // namespace gpulab::ptx
