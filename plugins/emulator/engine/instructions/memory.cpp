// Loads and stores.
#include "accesses.h"

#include <ranges>

namespace gpulab::emulator {
namespace {

// The bytes of each lane, one lane after another.
template <std::size_t bytes>
struct alignas(64) Staged {
    std::byte lanes[warp_size][bytes];
};

// Moves the parts of each lane's value between the registers and `staged`.
template <std::size_t bytes, class Part, bool to_registers>
void move_parts(const Op& op, Warp& warp, Staged<bytes>& staged) {
    if constexpr (sizeof(Part) <= bytes && bytes / sizeof(Part) <= 4) {
        for (std::size_t part = 0; part < bytes / sizeof(Part); ++part) {
            auto* const registers = warp.values<Stored<Part>>(op.slots[1 + part]);
            auto* const parts = reinterpret_cast<Part*>(&staged) + part;
            LaneArray<Stored<Part>> values;
            for (std::size_t lane = 0; lane < warp_size; ++lane) {
                if constexpr (to_registers) {
                    values[lane] =
                        parts[lane * (bytes / sizeof(Part))]; // NOLINT(bugprone-signed-char-misuse)
                } else {
                    parts[lane * (bytes / sizeof(Part))] = static_cast<Part>(registers[lane]);
                }
            }
            if constexpr (to_registers) {
                set_lanes(registers, warp.lanes, values.data());
            }
        }
    }
}

template <std::size_t bytes, bool to_registers>
void move_staged(const Op& op, Warp& warp, Staged<bytes>& staged) {
    const AccessMode mode = AccessMode::of(op);
    const bool extends_sign = to_registers && mode.is_signed;
    switch (mode.part_bytes) {
    case 1:
        return extends_sign ? move_parts<bytes, s8, true>(op, warp, staged)
                            : move_parts<bytes, u8, to_registers>(op, warp, staged);
    case 2:
        return extends_sign ? move_parts<bytes, s16, true>(op, warp, staged)
                            : move_parts<bytes, u16, to_registers>(op, warp, staged);
    case 4:
        return move_parts<bytes, u32, to_registers>(op, warp, staged);
    default:
        return move_parts<bytes, u64, to_registers>(op, warp, staged);
    }
}

template <std::size_t bytes, bool writes>
void move_on_stack(Warp& warp, const Reach& reach, Staged<bytes>& staged) {
    constexpr std::size_t piece = std::min<std::size_t>(bytes, 4);
    for (Lanes left = reach.lanes; left != 0; left &= left - 1) {
        const unsigned lane = std::countr_zero(left);
        const auto offset = static_cast<u32>(reach.addresses[lane]);
        if (offset % piece != 0) [[unlikely]] {
            writes ? warp.write_stack(lane, offset, staged.lanes[lane])
                   : warp.read_stack(lane, offset, staged.lanes[lane]);
            continue;
        }
        for (u32 at = 0; at < bytes; at += piece) {
            std::byte* const place = warp.stack_byte(offset + at, lane);
            std::memcpy(writes ? place : staged.lanes[lane] + at,
                        writes ? staged.lanes[lane] + at : place, piece);
        }
    }
}

// Whether the start of any lane's value is poison.
template <std::size_t bytes>
bool may_hold_poison(const Staged<bytes>& staged) {
    using Word = std::conditional_t<(bytes < 4), u8, u32>;
    Word found = 0;
    for (std::size_t i = 0; i < sizeof staged.lanes / sizeof(Word); ++i) {
        found |=
            0 - Word{reinterpret_cast<const Word*>(&staged)[i] == static_cast<Word>(poison_word)};
    }
    return found != 0;
}

// For consecutive lanes: whether the bytes that the idle lanes would use are there, and no other
// core's.
bool has_room_for_warp(const Reach& reach, std::size_t bytes) {
    return (reach.lanes & 1) != 0 && reach.memory->kind == Memory::Kind::shared &&
           reach.addresses[0] + warp_size * bytes <= reach.memory->end();
}

// Later warps mostly take the bytes that follow, but too slowly for the processor to foresee it.
template <std::size_t bytes>
void fetch_ahead(const Reach& reach) {
    for (std::size_t line = 0; line < warp_size * bytes; line += 64) {
        __builtin_prefetch(std::bit_cast<const void*>(reach.addresses[0] + 2048 + line));
    }
}

// With `fills_all`, the other lanes may get any value.
template <std::size_t bytes>
void read_reach(const Op& op, Warp& warp, const Reach& reach, Strength strength, bool fills_all,
                Staged<bytes>& staged) {
    if (reach.is_consecutive &&
        (reach.lanes == all_lanes || (fills_all && has_room_for_warp(reach, bytes)))) {
        fetch_ahead<bytes>(reach);
        for (std::size_t word = 0; word < sizeof staged.lanes / 4; ++word) {
            u32 value = 0;
            std::memcpy(&value, std::bit_cast<const std::byte*>(reach.addresses[0]) + 4 * word, 4);
            reinterpret_cast<u32*>(&staged)[word] = value;
        }
    } else if (fills_all) {
#pragma GCC unroll 32
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            std::memcpy(staged.lanes[lane], std::bit_cast<const void*>(reach.addresses[lane]),
                        bytes);
        }
    } else {
        for_each_lane(reach.lanes, [&](int lane) {
            std::memcpy(staged.lanes[lane], std::bit_cast<const void*>(reach.addresses[lane]),
                        bytes);
        });
    }
    if (has_listeners(warp, reach)) {
        announce(warp,
                 {op, warp.block, warp.index, reach.lanes, Action::load, strength, bytes,
                  reach.memory, reach.addresses.data(), reach.is_consecutive,
                  warp.block.is_checked() && may_hold_poison(staged) ? staged.lanes[0] : nullptr});
    }
}

template <std::size_t bytes>
[[gnu::noinline]] void read_lanes(const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                                  AccessMode mode, Staged<bytes>& staged) {
    for (Reach reach; lanes != 0; lanes &= ~reach.lanes) {
        find_reach(reach, op, warp, pointers, lanes, mode, false);
        if (reach.memory == nullptr) {
            move_on_stack<bytes, false>(warp, reach, staged);
            continue;
        }
        read_reach(op, warp, reach, mode.strength(), false, staged);
        if (mode.is_strong) {
            std::atomic_thread_fence(std::memory_order_acquire);
            note_poll(op, warp, reach);
        }
    }
}

// Where lanes store to one place, each finds the value of the lane before.
template <std::size_t bytes>
Lanes store_and_compare(const Reach& reach, const Staged<bytes>& staged) {
    Lanes changing = 0;
    for_each_lane(reach.lanes, [&](int lane) {
        void* const place = std::bit_cast<void*>(reach.addresses[lane]);
        changing |= Lanes{std::memcmp(place, staged.lanes[lane], bytes) != 0} << lane;
        std::memcpy(place, staged.lanes[lane], bytes);
    });
    return changing;
}

template <std::size_t bytes>
void write_reach(const Op& op, Warp& warp, const Reach& reach, Strength strength,
                 const Staged<bytes>& staged) {
    warp.block.activity.has_made_progress = true;
    if (warp.block.op_counts() != nullptr) {
        save_for_dry_run(warp, reach);
    }
    Lanes changing = 0;
    if (const Lanes lanes = reach.lanes; bytes == 4 && reach.is_consecutive &&
                                         (lanes == all_lanes || has_room_for_warp(reach, bytes))) {
        fetch_ahead<bytes>(reach);
        auto* const __restrict words = std::bit_cast<u32*>(reach.addresses[0]);
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const u32 is_in = 0 - u32{(lanes & lane_bits<u32>[lane]) != 0};
            const u32 value =
                (reinterpret_cast<const u32*>(&staged)[lane] & is_in) | (words[lane] & ~is_in);
            changing |= (0 - u32{words[lane] != value}) & lane_bits<u32>[lane];
            words[lane] = value;
        }
    } else if (warp.block.is_checked()) {
        changing = store_and_compare(reach, staged);
    } else {
        for_each_lane(reach.lanes, [&](int lane) {
            std::memcpy(std::bit_cast<void*>(reach.addresses[lane]), staged.lanes[lane], bytes);
        });
    }
    if (has_listeners(warp, reach)) {
        announce(warp,
                 {op, warp.block, warp.index, reach.lanes, Action::store, strength, bytes,
                  reach.memory, reach.addresses.data(), reach.is_consecutive, nullptr, changing});
    }
}

template <std::size_t bytes>
[[gnu::noinline]] void write_lanes(const Op& op, Warp& warp, const u64* pointers, Lanes lanes,
                                   AccessMode mode, Staged<bytes>& staged) {
    if (mode.is_strong) {
        std::atomic_thread_fence(std::memory_order_release);
    }
    for (Reach reach; lanes != 0; lanes &= ~reach.lanes) {
        find_reach(reach, op, warp, pointers, lanes, mode, true);
        if (reach.memory == nullptr) {
            move_on_stack<bytes, true>(warp, reach, staged);
        } else {
            write_reach(op, warp, reach, mode.strength(), staged);
        }
    }
}

// A pointer to the stack is in no memory, so it takes the longer way.
bool finds_quickly(Reach& reach, const Op& op, Warp& warp, u64 bytes) {
    const AccessMode mode = AccessMode::of(op);
    const u64* const pointers = warp.values<u64>(op.slots[0]);
    return !mode.is_strong && mode.space != ptx::Space::local &&
           is_in_recent_memory(reach, op, warp, pointers, warp.lanes, bytes,
                               base_for(warp, mode.space, pointers[std::countr_zero(warp.lanes)]));
}

// Null unless all lanes use the same whole words of their stacks, which then lie side by side.
std::byte* find_stack_words(const Op& op, Warp& warp, u64 bytes) {
    const u64* const pointers = warp.values<u64>(op.slots[0]);
    const ptx::Space space = AccessMode::of(op).space;
    const u64 first = pointers[std::countr_zero(warp.lanes)];
    const u64 offset = first + op.number - (space == ptx::Space::generic ? local_window : 0);
    if ((space != ptx::Space::local && space != ptx::Space::generic) || (offset | bytes) % 4 != 0 ||
        !Region(std::uintptr_t{0}, warp.frame->stack_end()).holds({offset, bytes})) {
        return nullptr;
    }
    u64 differences = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        differences |= pointers[lane] ^ first;
    }
    if (differences != 0 && warp.lanes != all_lanes) {
        differences = 0;
        for_each_lane(warp.lanes, [&](int lane) { differences |= pointers[lane] ^ first; });
    }
    return differences == 0 ? warp.stack_byte(offset, 0) : nullptr;
}

template <std::size_t bytes>
const Op* load(const Op& op, Warp& warp) {
    Staged<bytes> staged;
    if (Reach reach; finds_quickly(reach, op, warp, bytes)) {
        read_reach(op, warp, reach, {}, true, staged);
    } else if (const std::byte* words = find_stack_words(op, warp, bytes)) {
        for (std::size_t word = 0; word < bytes / 4; ++word) {
            for (std::size_t lane = 0; lane < warp_size; ++lane) {
                std::memcpy(&staged.lanes[lane][4 * word], words + 4 * (word * warp_size + lane),
                            4);
            }
        }
    } else {
        staged = {};
        read_lanes(op, warp, warp.values<u64>(op.slots[0]), warp.lanes, AccessMode::of(op), staged);
    }
    move_staged<bytes, true>(op, warp, staged);
    return &op + 1;
}

template <std::size_t bytes>
const Op* store(const Op& op, Warp& warp) {
    Staged<bytes> staged;
    move_staged<bytes, false>(op, warp, staged);
    if (Reach reach; finds_quickly(reach, op, warp, bytes)) {
        write_reach(op, warp, reach, {}, staged);
    } else if (std::byte* words = find_stack_words(op, warp, bytes)) {
        for (std::size_t word = 0; word < bytes / 4; ++word) {
            LaneArray<u32> values;
            for (std::size_t lane = 0; lane < warp_size; ++lane) {
                std::memcpy(&values[lane], &staged.lanes[lane][4 * word], 4);
            }
            set_lanes(words + 4 * word * warp_size, warp.lanes, values.data());
        }
    } else {
        write_lanes(op, warp, warp.values<u64>(op.slots[0]), warp.lanes, AccessMode::of(op),
                    staged);
    }
    return &op + 1;
}

template <class T>
const Op* load_argument(const Op& op, Warp& warp) {
    T value;
    std::memcpy(&value, warp.block.launch().arguments.bits().data() + op.number, sizeof value);
    return give_all(op, warp, value);
}

// A word at a fixed place on the stack is laid out as a register is.
const Op* load_stack_word(const Op& op, Warp& warp) {
    set_lanes(warp.values<void>(op.slots[0]), warp.lanes,
              reinterpret_cast<const u32*>(warp.stack_byte(warp.frame->stack + op.number, 0)));
    return &op + 1;
}

const Op* store_stack_word(const Op& op, Warp& warp) {
    set_lanes(warp.stack_byte(warp.frame->stack + op.number, 0), warp.lanes,
              warp.values<u32>(op.slots[0]));
    return &op + 1;
}

// The commonest access to the stack.
template <bool writes>
const Op* move_local_word(const Op& op, Warp& warp) {
    std::byte* const words = find_stack_words(op, warp, 4);
    if (words == nullptr) {
        static const Handler slowly = writes ? vectorised<store<4>>() : vectorised<load<4>>();
        return slowly(op, warp);
    }
    u32* const values = warp.values<u32>(op.slots[1]);
    set_lanes(writes ? static_cast<void*>(words) : values, warp.lanes,
              writes ? values : reinterpret_cast<u32*>(words));
    return &op + 1;
}

// False if the access is no plain one to a parameter.
bool emit_parameter_access(Decoder& d, const ptx::Operand& address, Type type, bool writes) {
    if (address.kind != ptx::Operand::Kind::variable || type.bytes() < 4 ||
        address.value % 4 != 0) {
        return false;
    }
    const StackPart part = d.part_of(address);
    const bool is_argument = d.is_argument(address);
    if (address.value < 0 || address.value + type.bytes() > part.bytes ||
        (is_argument ? writes : type.bytes() != 4)) {
        return false;
    }
    const Handler handler = writes              ? vectorised<store_stack_word>()
                            : !is_argument      ? vectorised<load_stack_word>()
                            : type.bytes() == 4 ? vectorised<load_argument<u32>>()
                                                : vectorised<load_argument<u64>>();
    d.emit(handler, {writes ? d.source(1, type) : d.result(type)}).number =
        part.offset + address.value;
    return true;
}

template <std::size_t... bytes>
Handler access_of(unsigned size, bool writes) {
    Handler found = nullptr;
    ((found = size != bytes ? found
              : writes      ? vectorised<store<bytes>>()
                            : vectorised<load<bytes>>()),
     ...);
    return found;
}

bool is_plain_access(const Op& op) {
    const AccessMode mode = AccessMode::of(op);
    return (op.run == access_of<1, 2, 4, 8, 16>(mode.bytes, false) ||
            op.run == access_of<1, 2, 4, 8, 16>(mode.bytes, true)) &&
           mode.space != ptx::Space::local;
}

void decode_access(Decoder& d) {
    const bool writes = d.name() == "st";
    if (writes && d.has("async")) {
        return decode_async_store(d);
    }
    AccessMode mode = read_access_mode(d);
    const unsigned count = 1U << d.choice({"v1", "v2", "v4"}, 0);
    const Type type = d.type();
    const ptx::Operand& address = d.operand(writes ? 0 : 1);
    const ptx::Operand& values = d.operand(writes ? 1 : 0);
    require(type != pred && type.bytes() <= 8 &&
            std::max<std::size_t>(values.parts.size(), 1) == count);
    if (mode.space == ptx::Space::param && values.parts.empty() &&
        emit_parameter_access(d, address, type, writes)) {
        return;
    }
    mode.part_bytes = type.bytes();
    mode.bytes = count * type.bytes();
    mode.is_signed = type.is_signed();
    std::array<Slot, 4> slots{};
    for (unsigned i = 0; i < count; ++i) {
        const ptx::Operand& value = values.parts.empty() ? values : values.parts[i];
        slots[i] = writes ? d.source(value, type) : d.result(value, type);
    }
    const bool is_local_word = mode.space == ptx::Space::local && count == 1 && mode.bytes == 4;
    const Handler handler = !is_local_word ? access_of<1, 2, 4, 8, 16>(mode.bytes, writes)
                            : writes       ? vectorised<move_local_word<true>>()
                                           : vectorised<move_local_word<false>>();
    std::ranges::copy(slots, emit_access(d, handler, address, mode).slots.begin() + 1);
}

// There are no caches to steer.
void decode_hint(Decoder& d) {
    d.ignore({"global", "local", "const", "param", "tensormap", "L1", "L2"});
}

void decode_policy(Decoder& d) {
    d.ignore({"fractional", "range", "cvt", "global", "L2"});
    d.emit(fast([](u64 a) { return a; }), {d.result(d.type()), d.constant(0, b64)});
}

// The emulator's own mark on the access before it: `based_on ARGUMENT, IS_RESTRICT`.
void decode_base(Decoder& d) {
    std::vector<Op>& ops = d.program().ops;
    constexpr std::size_t most_between = 16;
    for (Op& op : ops | std::views::reverse | std::views::take(most_between)) {
        if (op.site->place == d.place() && is_plain_access(op)) {
            op.pointer = d.operand(0).value < 127 ? d.operand(0).value + 1 : 0;
            op.is_restricted = d.operand(1).value != 0;
            return;
        }
    }
}

template <std::size_t bytes>
void move_piece(Warp& warp, const Op& op, unsigned lane, u64 pointer, std::byte* data,
                Action action) {
    LaneArray<u64> pointers{};
    pointers[lane] = pointer - op.number;
    Staged<bytes> staged{};
    std::memcpy(staged.lanes[lane], data, bytes);
    const AccessMode mode{.bytes = bytes};
    action == Action::store ? write_lanes(op, warp, pointers.data(), 1U << lane, mode, staged)
                            : read_lanes(op, warp, pointers.data(), 1U << lane, mode, staged);
    std::memcpy(data, staged.lanes[lane], bytes);
}

} // namespace

void move_bytes(Warp& warp, const Op& op, unsigned lane, u64 pointer, std::span<std::byte> bytes,
                Action action) {
    for (std::size_t at = 0, piece = 0; at < bytes.size(); at += piece) {
        const auto fits = [&](std::size_t size) {
            return (pointer + at) % size == 0 && at + size <= bytes.size();
        };
        piece = fits(16) ? 16 : fits(4) ? 4 : 1;
        (piece == 16  ? move_piece<16>
         : piece == 4 ? move_piece<4>
                      : move_piece<1>)(warp, op, lane, pointer + at, &bytes[at], action);
    }
}

InstructionTable memory_instructions() {
    return {
        {"ld", decode_access},          {"ldu", decode_access},          {"st", decode_access},
        {"prefetch", decode_hint},      {"prefetchu", decode_hint},      {"discard", decode_hint},
        {"applypriority", decode_hint}, {"createpolicy", decode_policy}, {"based_on", decode_base}};
}

} // namespace gpulab::emulator
