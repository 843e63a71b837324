// Turns the instructions of one function into ops. Each family of instructions reads the modifiers
// and operands through this class, and so says what it accepts.
#pragma once

#include "load.h"

#include "../ptx/passes.h"

#include <functional>

namespace gpulab::emulator {

using ptx::Type;

constexpr Type b16{Type::Kind::bits, 16}, b32{Type::Kind::bits, 32}, b64{Type::Kind::bits, 64};
constexpr Type pred{Type::Kind::pred, 1};

// The instruction is not one that the engine has.
struct Unknown {};

// It is one that the device's generation lacks.
struct TooNew {
    int architecture;
};

inline void require(bool is_known) {
    if (!is_known) {
        throw Unknown();
    }
}

// What a decoder needs to know of the whole program.
struct Linker {
    std::function<std::uint32_t(const ptx::Variable&)> shared_offset;
    std::function<void(const Symbol&)> note_call; // an empty symbol for a call through a pointer
};

class Decoder {
public:
    using Words = std::initializer_list<std::string_view>;

    Decoder(Program& program, const Symbol& function, const Linker& linker);
    Function run();

    std::string_view name() const { return instruction_->name; }
    Place place() const { return site_->place; }
    // These use up the modifier that they find. One that is left over makes the instruction
    // unknown.
    bool has(std::string_view modifier);
    // The place of the modifier among `choices`, or else `otherwise`.
    int choice(Words choices, int otherwise);
    int choice(Words choices);
    void ignore(Words modifiers);
    // The first modifier that is left and starts so, or nothing.
    std::string_view take(std::string_view start = "");
    std::size_t modifiers_left() const { return modifiers_.size(); }
    // Throws TooNew, unless the instruction is from the emulator's headers, which mark it .any_gpu.
    void needs(int architecture);
    Type type();
    ptx::Space space();
    // It tells the families apart that share a name, as in add.s32 and add.f32.
    Type last_type() const;

    std::size_t operand_count() const { return instruction_->operands.size(); }
    const ptx::Operand& operand(std::size_t index) const;
    // A register of another width, or anything else, goes through a slot of this type's.
    Slot source(const ptx::Operand& operand, Type type);
    Slot result(const ptx::Operand& operand, Type type);
    Slot source(std::size_t index, Type type) { return source(operand(index), type); }
    Slot result(Type type) { return result(operand(0), type); }
    bool is_predicate(const ptx::Operand& operand) const {
        return operand.kind == ptx::Operand::Kind::reg && body_.registers[operand.index] == pred;
    }
    bool has_second_result() const { return instruction_->second_result.has_value(); }
    Slot second_result();
    // An address, with its offset added.
    Slot pointer(const ptx::Operand& address);
    Slot constant(std::uint64_t bits, Type type);
    // It lasts until the end of the instruction.
    Slot temporary();
    // Gives `to` the value of what is no plain register or number. False if it is one of those.
    bool compute(Slot to, const ptx::Operand& operand, Type type);

    // Whether the operand is a parameter of the kernel, or a pointer that may be to one.
    bool is_argument(const ptx::Operand& operand) const;
    // The offset of one of the function's own variables, on the stack or among the arguments.
    StackPart part_of(const ptx::Operand& variable) const;
    Symbol callee(const ptx::Operand& operand) const;

    Op& emit(Handler handler, std::initializer_list<Slot> slots, std::uint32_t mode = 0);
    // The usual shape: a result, and then a source for each of these types.
    void emit_simple(Handler handler, Type result_type, std::initializer_list<Type> sources,
                     std::uint32_t mode = 0);
    Details& add_details(Op& op);
    Program& program() { return program_; }
    const Module& module() const { return *symbol_.module; }

private:
    void lay_out_variables();
    void decode(const ptx::Instruction& instruction);
    void mark_loops() const;

    // In flows.cpp:
    Slot slot_of(const ptx::Operand& operand) const;
    void add_flow(std::size_t first_op);
    void describe_access(Flow& flow, const ptx::Operand& address) const;
    void check_finite();

    // In efforts.cpp:
    void add_effort();
    void give_effort(Effort effort);

    void end_block(const ptx::BasicBlock& block, std::size_t next);
    void set_line(ptx::Line line);
    Slot new_slot(std::uint32_t bytes);
    void convert(Slot to, Type to_type, Slot from, Type from_type);
    std::uint64_t address_of(const ptx::Operand& operand);

    Program& program_;
    const Symbol symbol_;
    const Linker& linker_;
    const ptx::Body body_;
    const ptx::BasicBlocks blocks_;
    const ptx::RegisterPlaces places_;
    Function function_;
    std::vector<StackPart> parts_; // of the variables
    std::map<std::pair<std::uint64_t, unsigned>, Slot> constants_;
    std::vector<Slot> temporaries_;
    std::vector<std::size_t> branches_;
    const Details* maths_call_ = nullptr; // whose result has not been loaded yet

    const Site* site_ = &Site::numbered(0);
    const ptx::Instruction* instruction_ = nullptr;
    std::vector<std::string_view> modifiers_;
    std::size_t temporaries_used_ = 0;
    std::vector<std::function<void()>> afterwards_;
};

} // namespace gpulab::emulator
