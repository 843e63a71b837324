// Arithmetic on the two halves or the four bytes of a word.
#include "lanes.h"

namespace gpulab::emulator {
namespace {

struct VideoMode {
    enum Operation : u8 { add, subtract, average, distance, least, greatest };

    Operation operation;
    u8 parts;
    bool is_result_signed : 1, is_a_signed : 1, is_b_signed : 1, saturates : 1;
    u8 unused : 4;
    bool adds_up; // the parts of the result, to the third operand
};

u32 video_result(u32 a, u32 b, u32 sum, VideoMode mode) {
    const unsigned bits = 32 / mode.parts;
    const s32 mask = (1 << bits) - 1;
    u32 word = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const auto part = [&](u32 of, bool is_signed) {
            const s32 sign = is_signed ? mask / 2 + 1 : 0;
            return ((static_cast<s32>(of >> shift) & mask) ^ sign) - sign;
        };
        const s32 x = part(a, mode.is_a_signed), y = part(b, mode.is_b_signed);
        const s32 results[] = {x + y,           x - y,          (x + y + (x + y >= 0 ? 1 : 0)) >> 1,
                               std::abs(x - y), std::min(x, y), std::max(x, y)};
        const s32 lowest = mode.is_result_signed ? -(mask / 2 + 1) : 0;
        const s32 result = results[mode.operation];
        word |= static_cast<u32>(
                    (mode.saturates ? std::clamp(result, lowest, lowest + mask) : result) & mask)
                << shift;
        sum += result;
    }
    return mode.adds_up ? sum : word;
}

// The forms that pick single bytes of an operand are unknown.
template <VideoMode::Operation operation>
void decode_video(Decoder& d) {
    const VideoMode mode{operation,
                         static_cast<u8>(d.name().back() - '0'),
                         d.type().is_signed(),
                         d.type().is_signed(),
                         d.type().is_signed(),
                         d.has("sat"),
                         0,
                         d.has("add")};
    d.emit_simple(slow([](u32 a, u32 b, u32 sum, Mode given) {
                      return video_result(a, b, sum, std::bit_cast<VideoMode>(given.bits));
                  }),
                  b32, {b32, b32, b32}, std::bit_cast<u32>(mode));
}

} // namespace

InstructionTable video_instructions() {
    using enum VideoMode::Operation;
    return {{"vadd2", decode_video<add>},          {"vadd4", decode_video<add>},
            {"vsub2", decode_video<subtract>},     {"vsub4", decode_video<subtract>},
            {"vavrg2", decode_video<average>},     {"vavrg4", decode_video<average>},
            {"vabsdiff2", decode_video<distance>}, {"vabsdiff4", decode_video<distance>},
            {"vmin2", decode_video<least>},        {"vmin4", decode_video<least>},
            {"vmax2", decode_video<greatest>},     {"vmax4", decode_video<greatest>}};
}

} // namespace gpulab::emulator
