// The families of instructions. Each is one file, with a table that gives every name its decoder.
//
// To add an instruction, put it in a table, and add its forms to
// tests/instructions/forms/forms.txt.
#pragma once

#include "../decoder.h"
#include "../events.h"

namespace gpulab::emulator {

using InstructionTable = std::map<std::string_view, void (*)(Decoder&)>;

InstructionTable integer_instructions();
InstructionTable bit_instructions();
InstructionTable video_instructions();
InstructionTable float_instructions();
InstructionTable narrow_float_instructions();
InstructionTable comparison_instructions();
InstructionTable conversion_instructions();
InstructionTable move_instructions();
InstructionTable memory_instructions();
InstructionTable atomic_instructions();
InstructionTable async_copy_instructions();
InstructionTable memory_barrier_instructions();
InstructionTable cluster_instructions();
InstructionTable matrix_instructions();
InstructionTable warpgroup_instructions();
InstructionTable meeting_instructions();
InstructionTable control_instructions();

// Throws Unknown.
void decode_instruction(Decoder& decoder);
// These share their names with another family's.
void decode_warp_barrier(Decoder& d);
void decode_cluster_barrier(Decoder& d);
void decode_bulk_copy(Decoder& d);
void decode_async_store(Decoder& d);

// commit_group, wait_group or wait_all. False if the instruction is none of them.
bool decode_group(Decoder& d, AsyncKind kind);
// For an instruction that all 32 lanes run together. It comes before any other op of that.
void emit_gathering(Decoder& d);

// The ops that the decoder adds by itself.

// Its mode is all ones if the predicate is negated.
const Op* branch(const Op& op, Warp& warp);
const Op* jump(const Op& op, Warp& warp);
// Its mode is the generation that it needs, or 0 if the emulator lacks it.
const Op* refuse_unknown(const Op& op, Warp& warp);
const Op* invert_predicate(const Op& op, Warp& warp);
const Op* add_offset(const Op& op, Warp& warp);
const Op* stack_address(const Op& op, Warp& warp);
const Op* argument_address(const Op& op, Warp& warp);
// Between integers, or the bits of anything else.
Handler resize(Type to, Type from);

struct Special {
    Handler read = nullptr; // null if there is no such register
    Type type = b32;
    std::uint32_t mode = 0;
};
Special special_register(std::string_view name);

} // namespace gpulab::emulator
