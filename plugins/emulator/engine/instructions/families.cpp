#include "families.h"

namespace gpulab::emulator {

// Arithmetic has a family for each kind of number, under the same names.
void decode_instruction(Decoder& decoder) {
    const auto joined = [](InstructionTable table) {
        for (auto family : {bit_instructions, video_instructions, comparison_instructions,
                            conversion_instructions, move_instructions, memory_instructions,
                            atomic_instructions, async_copy_instructions,
                            memory_barrier_instructions, cluster_instructions, matrix_instructions,
                            warpgroup_instructions, meeting_instructions, control_instructions}) {
            table.merge(family());
        }
        return new InstructionTable(std::move(table));
    };
    static const InstructionTable& for_integers = *joined(integer_instructions());
    static const InstructionTable& for_floats = *joined(float_instructions());
    static const InstructionTable& for_narrow_floats = *joined(narrow_float_instructions());
    const Type type = decoder.last_type();
    const InstructionTable& table = type.is_integer() ? for_integers
                                    : type.bits == 16 ? for_narrow_floats
                                                      : for_floats;
    const auto found = table.find(decoder.name());
    require(found != table.end());
    found->second(decoder);
}

} // namespace gpulab::emulator
