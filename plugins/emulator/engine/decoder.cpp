#include "decoder.h"

#include "instructions/families.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpulab::emulator {
namespace {

using Kind = ptx::Operand::Kind;

// A call takes some stack, so that endless recursion ends.
constexpr std::uint32_t least_stack_bytes = 64;

// Of each lane, in a slot.
unsigned slot_bits(Type type) {
    return type == pred ? 1 : std::max(type.bits * type.parts, 32U);
}

std::uint64_t bits_of_number(const ptx::Operand& number, Type type) {
    if (number.kind == Kind::real && slot_bits(type) == 32) {
        return std::bit_cast<std::uint32_t>(
            static_cast<float>(std::bit_cast<double>(number.value)));
    }
    if (number.kind == Kind::real32 && type.is_float(64)) {
        return std::bit_cast<std::uint64_t>(
            double{std::bit_cast<float>(static_cast<std::uint32_t>(number.value))});
    }
    return number.value;
}

ptx::BasicBlocks blocks_of(const ptx::Function& function, const ptx::Body& body) {
    ptx::BasicBlocks blocks = ptx::order_blocks(ptx::split_into_blocks(body));
    return function.is_kernel ? ptx::hoist_invariants(std::move(blocks), body.registers.size(),
                                                      function.parameters.size())
                              : blocks;
}

} // namespace

std::vector<StackPart> lay_out_parameters(const ptx::Function& kernel) {
    std::vector<StackPart> parts;
    std::uint64_t end = 0;
    for (const ptx::Variable& parameter : kernel.parameters) {
        end = round_up(end, parameter.alignment) + parameter.bytes;
        parts.push_back({static_cast<std::uint32_t>(end - parameter.bytes),
                         static_cast<std::uint32_t>(parameter.bytes)});
    }
    return parts;
}

Decoder::Decoder(Program& program, const Symbol& function, const Linker& linker)
    : program_(program), symbol_(function), linker_(linker),
      body_(ptx::parse_body(*function.function)), blocks_(blocks_of(*function.function, body_)),
      places_(ptx::place_registers(blocks_, body_.registers)), function_{} {
    new_slot(places_.bytes);
    lay_out_variables();
}

// The arguments of one call are used up before the next, so those of one name share their place.
void Decoder::lay_out_variables() {
    const ptx::Function& function = *symbol_.function;
    const std::size_t own = function.parameters.size() + (function.result ? 1 : 0);
    parts_ = function.is_kernel ? lay_out_parameters(function) : std::vector<StackPart>();
    std::map<std::pair<std::string_view, std::uint64_t>, StackPart> arguments;
    std::uint64_t end = 0;
    for (std::size_t i = parts_.size(); i < body_.variables.size(); ++i) {
        const ptx::Variable& variable = body_.variables[i];
        StackPart fresh;
        StackPart& part = i >= own && variable.space == ptx::Space::param
                              ? arguments[{variable.name, variable.bytes}]
                              : fresh;
        if (part.bytes == 0 && variable.space != ptx::Space::shared) {
            end = round_up(end, std::max<std::uint64_t>(variable.alignment, 4));
            part = {static_cast<std::uint32_t>(end), static_cast<std::uint32_t>(variable.bytes)};
            end += variable.bytes;
        }
        parts_.push_back(part);
    }
    function_.stack_bytes = std::min<std::uint64_t>(round_up(end + 1, least_stack_bytes), 1U << 30);
    function_.parameters.assign(parts_.begin(), parts_.begin() + std::ssize(function.parameters));
    function_.result = function.result ? parts_[own - 1] : StackPart();
}

Function Decoder::run() {
    std::vector<std::size_t> starts;
    for (const ptx::BasicBlock& block : blocks_) {
        starts.push_back(program_.ops.size());
        for (const ptx::Instruction& instruction : block.instructions) {
            decode(instruction);
        }
        end_block(block, starts.size());
    }
    for (const std::size_t branch : branches_) {
        std::int64_t& target = program_.ops[branch].number;
        target = static_cast<std::int64_t>(starts[target] - branch);
    }
    mark_loops();
    if (!program_.is_checked) {
        program_.efforts.resize(program_.ops.size());
        program_.live_words =
            std::max(program_.live_words,
                     ptx::most_live_words(ptx::order_blocks(ptx::split_into_blocks(body_)),
                                          body_.registers));
    }
    function_.prologue = starts[0];
    function_.entry = starts[symbol_.function->is_kernel ? 1 : 0];
    return std::move(function_);
}

void Decoder::mark_loops() const {
    for (const std::size_t branch : branches_) {
        const Op* const end = &program_.ops[branch];
        for (const Op* op = end + end->number; program_.is_checked && op < end; ++op) {
            op->site->is_in_loop = true;
        }
    }
}

void Decoder::set_line(ptx::Line line) {
    const auto file = symbol_.module->ptx.files.find(line.file);
    if (file != symbol_.module->ptx.files.end() && line.number != 0) {
        site_ = &Site::at(file->second, line.number, line.column);
    }
}

void Decoder::decode(const ptx::Instruction& instruction) {
    set_line(instruction.line);
    instruction_ = &instruction;
    modifiers_ = instruction.modifiers;
    temporaries_used_ = 0;
    const std::size_t start = program_.ops.size();
    const auto refuse = [&](std::uint32_t architecture) {
        afterwards_.clear();
        program_.ops.resize(start);
        add_details(emit(refuse_unknown, {}, architecture)).text = instruction.text;
    };
    try {
        decode_instruction(*this);
        require(modifiers_.empty());
        for (const std::function<void()>& step : std::exchange(afterwards_, {})) {
            step();
        }
        if (program_.is_checked && program_.ops.size() > start) {
            add_flow(start);
            check_finite();
        } else if (program_.ops.size() > start) {
            add_effort();
        }
    } catch (const Unknown&) {
        refuse(0);
    } catch (const TooNew& lack) {
        refuse(lack.architecture);
    }
}

void Decoder::end_block(const ptx::BasicBlock& block, std::size_t next) {
    const auto branch_to = [&](std::size_t target, Handler handler, Slot condition,
                               bool is_negated) {
        emit(handler, {condition}, is_negated ? all_lanes : 0).number =
            static_cast<std::int64_t>(target);
        branches_.push_back(program_.ops.size() - 1);
    };
    set_line(block.line);
    std::size_t otherwise = block.next;
    if (block.condition) {
        const ptx::Operand& condition = *block.condition;
        if (condition.kind != Kind::reg) {
            add_details(emit(refuse_unknown, {})).text = condition.name;
            return;
        }
        const bool is_swapped = block.taken == next;
        otherwise = is_swapped ? block.taken : block.next;
        branch_to(is_swapped ? block.next : block.taken, branch, places_.offsets[condition.index],
                  condition.is_negated != is_swapped);
        if (program_.is_checked) {
            program_.flows.push_back({Flow::Kind::branches,
                                      branches_.back(),
                                      branches_.back(),
                                      {},
                                      {slot_of(condition)}});
        } else {
            give_effort({Effort::Kind::branch, 1, 0, 0, {}, {slot_of(condition)}});
        }
    }
    if (otherwise != ptx::BasicBlock::none && otherwise != next) {
        branch_to(otherwise, jump, 0, false);
        if (!program_.is_checked) {
            give_effort({Effort::Kind::branch});
        }
    }
}

bool Decoder::has(std::string_view modifier) {
    const auto found = std::ranges::find(modifiers_, modifier);
    return found != modifiers_.end() && (modifiers_.erase(found), true);
}

int Decoder::choice(Words choices, int otherwise) {
    const auto* found =
        std::ranges::find_if(choices, [&](std::string_view word) { return has(word); });
    return found == choices.end() ? otherwise : static_cast<int>(found - choices.begin());
}

int Decoder::choice(Words choices) {
    const int found = choice(choices, -1);
    require(found >= 0);
    return found;
}

// "L2" also stands for "L2::128B" and the like.
void Decoder::ignore(Words modifiers) {
    std::erase_if(modifiers_, [&](std::string_view word) {
        return std::ranges::count(modifiers, word.substr(0, word.find("::"))) > 0;
    });
}

std::string_view Decoder::take(std::string_view start) {
    const auto found = std::ranges::find_if(
        modifiers_, [&](std::string_view word) { return word.starts_with(start); });
    const std::string_view word = found != modifiers_.end() ? *found : "";
    has(word);
    return word;
}

void Decoder::needs(int architecture) {
    has("any_gpu");
    if (std::ranges::count(instruction_->modifiers, "any_gpu") == 0 &&
        !hardware::has_features_of(architecture)) {
        throw TooNew{architecture};
    }
}

Type Decoder::type() {
    for (const std::string_view word : modifiers_) {
        if (const std::optional<Type> found = ptx::type_named(word)) {
            has(word);
            return *found;
        }
    }
    throw Unknown();
}

ptx::Space Decoder::space() {
    for (const std::string_view word : modifiers_) {
        if (const std::optional<ptx::Space> found = ptx::space_named(word)) {
            has(word);
            return *found;
        }
    }
    return ptx::Space::generic;
}

Type Decoder::last_type() const {
    Type last;
    for (const std::string_view word : instruction_->modifiers) {
        last = ptx::type_named(word).value_or(last);
    }
    return last;
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
    require(index < operand_count());
    return instruction_->operands[index];
}

Slot Decoder::new_slot(std::uint32_t bytes) {
    const std::size_t lines = function_.registers.size();
    function_.registers.resize(lines +
                               round_up(bytes, sizeof(RegisterLine)) / sizeof(RegisterLine));
    return lines * sizeof(RegisterLine);
}

Slot Decoder::temporary() {
    if (temporaries_used_ == temporaries_.size()) {
        temporaries_.push_back(new_slot(8 * hardware::warp_size));
    }
    return temporaries_[temporaries_used_++];
}

Slot Decoder::constant(std::uint64_t bits, Type type) {
    const std::size_t bytes = std::max(slot_bits(type) / 8, 4U);
    require(bytes <= 8);
    bits = type == pred && bits != 0 ? all_lanes : bits;
    const auto [entry, is_new] = constants_.try_emplace({bits, bytes});
    if (is_new) {
        entry->second = new_slot(bytes * hardware::warp_size);
        auto* const lanes =
            reinterpret_cast<std::byte*>(function_.registers.data()) + entry->second;
        for (std::size_t lane = 0; lane < hardware::warp_size; ++lane) {
            std::memcpy(lanes + lane * bytes, &bits, bytes);
        }
    }
    return entry->second;
}

void Decoder::convert(Slot to, Type to_type, Slot from, Type from_type) {
    require(to_type != pred && from_type != pred && to_type.bytes() <= 8 && from_type.bytes() <= 8);
    emit(resize(to_type, from_type), {to, from});
}

std::uint64_t Decoder::address_of(const ptx::Operand& operand) {
    const ptx::Variable* variable =
        operand.kind == Kind::variable ? &body_.variables[operand.index] : nullptr;
    const auto& globals = symbol_.module->ptx.variables;
    if (const auto found = globals.find(operand.name);
        variable == nullptr && found != globals.end()) {
        variable = &found->second;
    }
    if (variable != nullptr && variable->space == ptx::Space::shared) {
        return linker_.shared_offset(*variable) + operand.value;
    }
    const std::uintptr_t address = symbol_.module->find(operand.name).address;
    require(address != 0);
    return address + operand.value;
}

bool Decoder::compute(Slot to, const ptx::Operand& operand, Type type) {
    const bool is_variable = operand.kind == Kind::variable &&
                             body_.variables[operand.index].space != ptx::Space::shared;
    const Special special = operand.kind == Kind::name ? special_register(operand.name) : Special();
    if (!is_variable && special.read == nullptr) {
        return false;
    }
    const Type own = is_variable ? b64 : special.type;
    const Slot first = slot_bits(own) == slot_bits(type) ? to : temporary();
    if (is_variable) {
        emit(is_argument(operand) ? argument_address : stack_address, {first}).number =
            part_of(operand).offset + operand.value;
    } else {
        emit(special.read, {first}, special.mode);
    }
    if (first != to) {
        convert(to, type, first, own);
    }
    return true;
}

Slot Decoder::source(const ptx::Operand& operand, Type type) {
    require(operand.kind != Kind::none && operand.kind != Kind::list &&
            operand.kind != Kind::label);
    if (operand.kind == Kind::integer || operand.kind == Kind::real ||
        operand.kind == Kind::real32) {
        return constant(bits_of_number(operand, type), type);
    }
    if (operand.kind == Kind::reg) {
        const Slot slot = places_.offsets[operand.index];
        const Type declared = body_.registers[operand.index];
        require(operand.value == 0 && (!operand.is_negated || declared == pred));
        if (slot_bits(declared) == slot_bits(type) && !operand.is_negated) {
            return slot;
        }
        const Slot changed = temporary();
        if (operand.is_negated && type == pred) {
            emit(invert_predicate, {changed, slot});
        } else {
            convert(changed, type, slot, declared);
        }
        return changed;
    }
    const Slot computed = temporary();
    return compute(computed, operand, type) ? computed : constant(address_of(operand), type);
}

Slot Decoder::result(const ptx::Operand& operand, Type type) {
    if (operand.kind == Kind::none) {
        return temporary();
    }
    require(operand.kind == Kind::reg && !operand.is_address);
    const Slot slot = places_.offsets[operand.index];
    const Type declared = body_.registers[operand.index];
    if (slot_bits(declared) == slot_bits(type)) {
        return slot;
    }
    const Slot first = temporary();
    afterwards_.emplace_back([=, this] { convert(slot, declared, first, type); });
    return first;
}

Slot Decoder::second_result() {
    return result(instruction_->second_result.value_or(ptx::Operand()), pred);
}

Slot Decoder::pointer(const ptx::Operand& address) {
    require(address.is_address);
    ptx::Operand base = address;
    base.value = 0;
    const Slot first = source(base, b64);
    if (address.value == 0) {
        return first;
    }
    const Slot sum = temporary();
    emit(add_offset, {sum, first}).number = address.value;
    return sum;
}

bool Decoder::is_argument(const ptx::Operand& operand) const {
    return symbol_.function->is_kernel &&
           (operand.kind != Kind::variable || operand.index < symbol_.function->parameters.size());
}

StackPart Decoder::part_of(const ptx::Operand& variable) const {
    require(variable.kind == Kind::variable &&
            body_.variables[variable.index].space != ptx::Space::shared);
    return parts_[variable.index];
}

Symbol Decoder::callee(const ptx::Operand& operand) const {
    const Symbol found = operand.kind == Kind::name ? symbol_.module->find(operand.name) : Symbol();
    if (operand.kind != Kind::name || found.function != nullptr) {
        linker_.note_call(found);
    }
    return found;
}

Op& Decoder::emit(Handler handler, std::initializer_list<Slot> slots, std::uint32_t mode) {
    require(handler != nullptr);
    Op& op = program_.ops.emplace_back(Op{.run = handler, .mode = mode, .site = site_});
    std::ranges::copy(slots, op.slots.begin());
    return op;
}

void Decoder::emit_simple(Handler handler, Type result_type, std::initializer_list<Type> sources,
                          std::uint32_t mode) {
    require(operand_count() == sources.size() + 1);
    std::array<Slot, 6> slots{result(result_type)};
    for (std::size_t i = 1; const Type type : sources) {
        slots[i] = source(i, type);
        ++i;
    }
    emit(handler, {}, mode).slots = slots;
}

Details& Decoder::add_details(Op& op) {
    op.details = &program_.details.emplace_back();
    return program_.details.back();
}

} // namespace gpulab::emulator
