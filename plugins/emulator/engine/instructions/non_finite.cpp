#include "non_finite.h"

#include "lanes.h"

#include "../block.h"
#include "../natives.h"

namespace gpulab::emulator {
namespace {

// Where a type has its exponent: in each half of a word, or in all of one or two.
enum class Exponent : u8 { half, half_pair, bfloat, bfloat_pair, single, wide };

struct WatchMode {
    Exponent result;
    Exponent source;
    u8 sources;
    bool is_overflow;
};

Exponent exponent_of(Type type) {
    return static_cast<Exponent>(type.bits == 16
                                     ? (type.kind == Type::Kind::bfloat ? 2 : 0) + type.parts - 1
                                     : 3 + type.bits / 32);
}

Lanes with_all_bits(const u32* words, u32 bits) {
    Lanes found = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        found |= (0 - u32{(words[lane] & bits) == bits}) & lane_bits<u32>[lane];
    }
    return found;
}

Lanes non_finite_in(const Warp& warp, Slot slot, Exponent exponent) {
    constexpr u32 masks[] = {0x7c00, 0x7c00, 0x7f80, 0x7f80, 0x7f800000};
    if (exponent == Exponent::wide) {
        Lanes found = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            found |=
                (0 - u32{warp.values<u64>(slot)[lane] << 1 >> 53 == 0x7ff}) & lane_bits<u32>[lane];
        }
        return found & warp.lanes;
    }
    const u32* const words = warp.values<u32>(slot);
    const u32 mask = masks[static_cast<int>(exponent)];
    const bool is_pair = exponent == Exponent::half_pair || exponent == Exponent::bfloat_pair;
    return (with_all_bits(words, mask) | (is_pair ? with_all_bits(words, mask << 16) : 0)) &
           warp.lanes;
}

[[gnu::noinline]] void report_if_new(const Op& op, Warp& warp, Lanes lanes) {
    const auto mode = std::bit_cast<WatchMode>(op.mode);
    for (unsigned i = 1; i <= mode.sources; ++i) {
        lanes &= ~non_finite_in(warp, op.slots[i], mode.source);
    }
    for (std::size_t i = 0; op.details != nullptr && i < op.details->arguments.size(); ++i) {
        const auto [offset, bytes] = op.details->arguments[i];
        lanes &= ~with_all_bits(reinterpret_cast<const u32*>(
                                    warp.stack_byte(warp.frame->stack + offset + bytes - 4, 0)),
                                bytes == 8 ? 0x7ff00000 : 0x7f800000);
    }
    if (lanes != 0 && warp.block.is_checked()) {
        notify(NonFiniteValue{op, warp, lanes, op.slots[0], mode.is_overflow});
        warp.notice_following();
    }
}

const Op* check_finite(const Op& op, Warp& warp) {
    if (const Lanes lanes =
            non_finite_in(warp, op.slots[0], std::bit_cast<WatchMode>(op.mode).result);
        lanes != 0) [[unlikely]] {
        report_if_new(op, warp, lanes);
    }
    return &op + 1;
}

} // namespace

Lanes non_finite_lanes(const Warp& warp, Slot slot, Type type) {
    return non_finite_in(warp, slot, exponent_of(type));
}

// nan() is asked for what it gives.
bool gives_float(std::string_view function) {
    return maths_functions().contains(function) &&
           std::ranges::none_of(
               std::array{"ilogb", "lrint", "llrint", "lround", "llround", "nan", "sincos"},
               [&](const char* other) { return function.starts_with(other); });
}

Op& emit_finite_check(Decoder& d, Type result, Type source, unsigned sources, bool is_overflow) {
    return d.emit(vectorised<check_finite>(), {},
                  std::bit_cast<u32>(WatchMode{exponent_of(result), exponent_of(source),
                                               static_cast<u8>(sources), is_overflow}));
}

} // namespace gpulab::emulator
