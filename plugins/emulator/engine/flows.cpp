// Gives each instruction of a checked program its Flow, and checks that floats stay finite.
#include "decoder.h"
#include "instructions/non_finite.h"

#include "../ptx/uses.h"

#include <span>

namespace gpulab::emulator {
namespace {

using FlowKind = Flow::Kind;

bool is_among(std::string_view word, Decoder::Words words) {
    return std::ranges::find(words, word) != words.end();
}

std::vector<Type> types_of(const ptx::Instruction& instruction) {
    std::vector<Type> types;
    for (const std::string_view word : instruction.modifiers) {
        if (const std::optional<Type> type = ptx::type_named(word)) {
            types.push_back(*type);
        }
    }
    return types;
}

bool is_real(Type type) {
    return type.kind == Type::Kind::real || type.kind == Type::Kind::bfloat;
}

FlowKind kind_of_flow(const ptx::Instruction& instruction, const std::vector<Type>& types) {
    using enum Flow::Kind;
    static const auto& kinds = *new std::map<std::string_view, FlowKind>{
        {"ld", loads},        {"ldu", loads},       {"st", stores},        {"atom", stores},
        {"red", stores},      {"cvta", copies},     {"selp", selects},     {"prmt", mixes},
        {"bfi", mixes},       {"lop3", mixes},      {"shf", mixes},        {"setp", tests},
        {"set", tests},       {"testp", tests},     {"shfl", shuffles},    {"mma", multiplies},
        {"call", calls},      {"ret", returns},     {"vote", forgets},     {"match", forgets},
        {"bar", forgets},     {"barrier", forgets}, {"mbarrier", forgets}, {"movmatrix", forgets},
        {"undefined", copies}};
    const std::string_view name = instruction.name;
    if (const auto found = kinds.find(name); found != kinds.end()) {
        return found->second;
    }
    if (name == "and" && types[0] != pred &&
        instruction.operands[2].kind != ptx::Operand::Kind::reg) {
        return copies;
    }
    if (name == "and" || name == "or") {
        return types[0] != pred ? mixes : name == "and" ? both : either;
    }
    if (name == "wgmma") {
        return instruction.operands.size() > 1 ? multiplies : forgets;
    }
    if (name == "mov") {
        return instruction.operands[1].parts.empty() ? copies : mixes;
    }
    if (name == "cvt") {
        return types[0].is_integer() && is_real(types[1]) ? tests
               : types[0].parts > types[1].parts          ? mixes
                                                          : copies;
    }
    return computes;
}

} // namespace

Slot Decoder::slot_of(const ptx::Operand& operand) const {
    return operand.kind == ptx::Operand::Kind::reg ? places_.offsets[operand.index] : no_slot;
}

// Where the stack is out of the question, the space is said to be global.
void Decoder::describe_access(Flow& flow, const ptx::Operand& address) const {
    for (const std::string_view word : instruction_->modifiers) {
        flow.space = ptx::space_named(word).value_or(flow.space);
    }
    flow.address = slot_of(address);
    flow.offset = address.value;
    if (flow.space == ptx::Space::param) {
        flow.space = is_argument(address) ? ptx::Space::global : ptx::Space::local;
    }
    if (flow.address != no_slot) {
        flow.space = body_.registers[address.index].bits == 64 ? flow.space : ptx::Space::global;
    } else if (flow.space == ptx::Space::local && address.kind == ptx::Operand::Kind::variable) {
        flow.offset += parts_[address.index].offset;
    } else {
        flow.space = ptx::Space::global;
    }
}

void Decoder::add_flow(std::size_t first_op) {
    const ptx::Instruction& instruction = *instruction_;
    const std::vector<Type> types = types_of(instruction);
    Flow flow{kind_of_flow(instruction, types), first_op, program_.ops.size() - 1};
    flow.type = types.empty() ? Type() : types[0];
    const auto add = [&](auto& slots, const ptx::Operand& operand) {
        for (const ptx::Operand& part :
             operand.parts.empty() ? std::span(&operand, 1) : std::span(operand.parts)) {
            slots.push_back(slot_of(part));
        }
    };
    for (const ptx::Operand& each : instruction.operands) {
        if (each.is_address) {
            describe_access(flow, each);
        } else if (&each == instruction.operands.data() && ptx::has_result(instruction)) {
            add(flow.results, each);
        } else {
            add(flow.sources, each);
        }
    }
    if (instruction.second_result) {
        add(flow.results, *instruction.second_result);
    }
    if (name() == "mma") {
        flow.registers_of_a = operand(1).parts.size();
        flow.registers_of_b = operand(2).parts.size();
        flow.bands =
            std::ranges::any_of(instruction.modifiers,
                                [](std::string_view word) { return word.starts_with("m8"); })
                ? 1
                : 2;
    } else if (flow.kind == FlowKind::multiplies) {
        flow.sources.assign(flow.results.begin(), flow.results.end());
        flow.adds_if = slot_of(operand(3));
        flow.kind =
            flow.adds_if == no_slot && operand(3).value == 0 ? FlowKind::forgets : flow.kind;
        flow.bands = 2;
    }
    program_.flows.push_back(std::move(flow));
}

// A maths function's result is checked where it is loaded from the stack.
void Decoder::check_finite() {
    const std::vector<Type> types = types_of(*instruction_);
    if (name() == "call") {
        const Details* details = program_.ops.back().details;
        maths_call_ = details != nullptr && gives_float(details->text) ? details : nullptr;
        return;
    }
    const Details* const call = name() == "ld" ? std::exchange(maths_call_, nullptr) : nullptr;
    const bool can_overflow = is_among(name(), {"add", "sub", "mul", "fma", "mad"});
    const bool divides = is_among(name(), {"div", "rcp", "rsqrt"});
    const bool narrows = name() == "cvt" && types[0].bits < types[1].bits && is_real(types[1]);
    const bool computes = can_overflow || divides || narrows ||
                          is_among(name(), {"sqrt", "ex2", "lg2", "tanh", "min", "max"});
    if ((call == nullptr && (!computes || !is_real(types[0]))) || slot_of(operand(0)) == no_slot ||
        body_.registers[operand(0).index].bytes() != types[0].bytes()) {
        return;
    }
    const Type type = call != nullptr ? Type{Type::Kind::real, types[0].bits} : types[0];
    std::array<Slot, 6> slots{slot_of(operand(0))};
    const std::size_t sources = call != nullptr ? 0 : std::min<std::size_t>(operand_count() - 1, 3);
    for (std::size_t i = 1; i <= sources; ++i) {
        slots[i] = source(i, types.back());
    }
    Op& op = emit_finite_check(*this, type, call != nullptr ? type : types.back(), sources,
                               can_overflow);
    op.slots = slots;
    op.details = call;
    Flow flow{FlowKind::rounds, program_.ops.size() - 1, program_.ops.size() - 1, {slots[0]}};
    flow.type = type;
    flow.is_of_division = divides;
    program_.flows.push_back(std::move(flow));
}

} // namespace gpulab::emulator
