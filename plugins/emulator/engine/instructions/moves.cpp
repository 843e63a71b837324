// Copies between registers, the special registers, and the spaces of pointers.
#include "lanes.h"

#include "../cluster.h"

#include <boost/algorithm/hex.hpp>

#include <numeric>

namespace gpulab::emulator {
namespace {

using ptx::Space;

Handler copy(Type type) {
    return type == pred        ? slow([](bool a) { return a; })
           : type.bytes() == 8 ? fast([](u64 a) { return a; })
                               : fast([](u32 a) { return a; });
}

// mov.b64 d, {a, b}
void emit_pack(Decoder& d, Type type, const std::vector<ptx::Operand>& parts) {
    const Type part{Type::Kind::bits, type.bits / static_cast<unsigned>(parts.size())};
    const auto at = [&](std::size_t i) { return d.source(parts[i], part); };
    if (parts.size() == 4 && part == b16) {
        d.emit(slow([](u16 a, u16 b, u16 c, u16 e) {
                   return u64{e} << 48 | u64{c} << 32 | u64{b} << 16 | a;
               }),
               {d.result(type), at(0), at(1), at(2), at(3)});
        return;
    }
    require(parts.size() == 2 && (part == b16 || part == b32));
    d.emit(part == b16 ? fast([](u16 a, u32 b) { return b << 16 | a; })
                       : fast([](u32 a, u32 b) { return u64{b} << 32 | a; }),
           {d.result(type), at(0), at(1)});
}

// mov.b64 {a, b}, d
void emit_unpack(Decoder& d, Type type, const std::vector<ptx::Operand>& parts) {
    const Type part{Type::Kind::bits, type.bits / static_cast<unsigned>(parts.size())};
    require(part == b16 || part == b32);
    const Handler handler =
        type.bits == 64 ? fast([](u64 a, Mode shift) { return static_cast<u32>(a >> shift.bits); })
                        : fast([](u32 a, Mode shift) { return a >> shift.bits; });
    const Slot whole = d.source(1, type);
    for (unsigned i = 0; i < parts.size(); ++i) {
        d.emit(handler, {d.result(parts[i], part), whole}, i * part.bits);
    }
}

void decode_move(Decoder& d) {
    const Type type = d.type();
    require(type.bytes() <= 8);
    if (!d.operand(0).parts.empty()) {
        emit_unpack(d, type, d.operand(0).parts);
    } else if (!d.operand(1).parts.empty()) {
        emit_pack(d, type, d.operand(1).parts);
    } else if (const Slot result = d.result(type); !d.compute(result, d.operand(1), type)) {
        d.emit(copy(type), {result, d.source(1, type)});
    }
}

u64 window_of(Space space) {
    return space == Space::shared ? shared_window : space == Space::local ? local_window : 0;
}

void decode_change_of_space(Decoder& d) {
    const bool is_to_space = d.has("to");
    const u64 window = window_of(d.space());
    require(d.type().is_integer());
    d.emit(window == 0 ? copy(b64) : fast([](u64 a, u64 b) { return a + b; }),
           {d.result(b64), d.source(1, b64),
            window == 0 ? 0 : d.constant(is_to_space ? 0 - window : window, b64)});
}

const Op* test_space(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const u64 pointer = warp.values<u64>(op.slots[1])[lane];
        const Memory* memory = op.mode == static_cast<u32>(Space::constant)
                                   ? warp.block.memory_at(pointer, false)
                                   : nullptr;
        const bool is_remote = op.number == 0 && (pointer & block_mask) != 0;
        const Space space =
            is_in_window(pointer, shared_window)  ? (is_remote ? Space::generic : Space::shared)
            : is_in_window(pointer, local_window) ? Space::local
            : memory != nullptr && memory->kind == Memory::Kind::constant ? Space::constant
                                                                          : Space::global;
        set_predicate(warp.predicate(op.slots[0]), 1U << lane,
                      static_cast<u32>(space) == op.mode ? all_lanes : 0);
    });
    return &op + 1;
}

void decode_test_of_space(Decoder& d) {
    const bool is_of_cluster = d.has("shared::cluster");
    d.emit(test_space, {d.result(pred), d.source(1, b64)},
           static_cast<u32>(is_of_cluster ? Space::shared : d.space()))
        .number = is_of_cluster ? 1 : 0;
}

const Op* report_undefined(const Op& op, Warp& warp) {
    Lanes lanes = warp.lanes;
    for_each_lane(op.mode != 0 ? lanes : 0,
                  [&](int lane) { lanes &= ~(Lanes{warp.thread(lane) % op.mode == 0} << lane); });
    if (warp.block.is_checked()) {
        notify(UndefinedValue{op, warp, lanes, op.mode == 0});
        warp.notice_following();
    }
    return &op + 1;
}

// The emulator's own: `undefined d, a, PERIOD, xTEXT` copies a value that is defined only in every
// PERIODth thread, or with 0 in none. The text is in hexadecimal digits.
void decode_undefined(Decoder& d) {
    const Type type = d.type();
    const Slot result = d.result(type);
    d.emit(copy(type), {result, d.source(1, type)});
    std::string& text = d.add_details(d.emit(report_undefined, {result}, d.operand(2).value)).text;
    const std::string_view digits = d.operand(3).name;
    require(digits.size() % 2 == 1 &&
            digits.find_first_not_of("0123456789ABCDEF", 1) == digits.npos);
    boost::algorithm::unhex(digits.substr(1), std::back_inserter(text));
}

const Op* read_thread_index(const Op& op, Warp& warp) {
    set_lanes(warp.values<void>(op.slots[0]), warp.lanes, warp.thread_index[op.mode].data());
    return &op + 1;
}

// The mode is 0, 1 or 2 for x, y or z.
template <auto extent>
const Op* read_extent(const Op& op, Warp& warp) {
    return give_all(op, warp, std::bit_cast<std::array<u32, 3>>(extent(warp.block))[op.mode]);
}

const Op* read_multiprocessors(const Op& op, Warp& warp) {
    return give_all(op, warp, u32{hardware::multiprocessors});
}

const Op* read_clock(const Op& op, Warp& warp) {
    warp.poll();
    const u64 now = warp.block.read_clock();
    return op.mode != 0 ? give_all(op, warp, now) : give_all(op, warp, static_cast<u32>(now));
}

Extent block_index(const Block& block) {
    return block.index();
}
Extent block_size(const Block& block) {
    return block.launch().shape.threads;
}
Extent grid_size(const Block& block) {
    return block.launch().shape.blocks;
}

Extent cluster_index(const Block& block) {
    return block.cluster().index();
}
Extent cluster_count(const Block& block) {
    return block.launch().shape.clusters();
}
Extent cluster_size(const Block& block) {
    return block.launch().shape.cluster;
}
Extent index_in_cluster(const Block& block) {
    return cluster_size(block).index_of(block.rank_in_cluster());
}

const Op* is_explicit_cluster(const Op& op, Warp& warp) {
    set_predicate(warp.predicate(op.slots[0]), warp.lanes,
                  warp.block.cluster().size() > 1 ? all_lanes : 0);
    return &op + 1;
}

enum : u32 { lanes_below = 1, own_lane = 2, lanes_above = 4 };

const Op* read_lane_mask(const Op& op, Warp& warp) {
    for_each_lane(warp.lanes, [&](int lane) {
        const Lanes own = 1U << lane;
        warp.values<u32>(op.slots[0])[lane] =
            ((op.mode & lanes_below) != 0 ? own - 1 : 0) | ((op.mode & own_lane) != 0 ? own : 0) |
            ((op.mode & lanes_above) != 0 ? ~(own | (own - 1)) : 0);
    });
    return &op + 1;
}

const Op* read_lane(const Op& op, Warp& warp) {
    LaneArray<u32> lanes;
    std::iota(lanes.begin(), lanes.end(), 0);
    set_lanes(warp.values<void>(op.slots[0]), warp.lanes, lanes.data());
    return &op + 1;
}

const Op* read_mode(const Op& op, Warp& warp) {
    return give_all(op, warp, op.mode);
}

enum : u32 {
    warp_number,
    multiprocessor,
    dynamic_shared_bytes,
    rank_in_cluster,
    blocks_in_cluster
};

const Op* read_fact(const Op& op, Warp& warp) {
    const u64 facts[] = {warp.index, warp.block.rank() % hardware::multiprocessors,
                         warp.block.launch().shape.shared_bytes, warp.block.rank_in_cluster(),
                         warp.block.cluster().size()};
    return give_all(op, warp, static_cast<u32>(facts[op.mode]));
}

} // namespace

Special special_register(std::string_view name) {
    static const auto& extents = *new std::map<std::string_view, Handler>{
        {"%tid.", vectorised<read_thread_index>()},
        {"%ntid.", vectorised<read_extent<block_size>>()},
        {"%ctaid.", vectorised<read_extent<block_index>>()},
        {"%nctaid.", vectorised<read_extent<grid_size>>()},
        {"%clusterid.", read_extent<cluster_index>},
        {"%nclusterid.", read_extent<cluster_count>},
        {"%cluster_ctaid.", read_extent<index_in_cluster>},
        {"%cluster_nctaid.", read_extent<cluster_size>}};
    static const auto& others = *new std::map<std::string_view, Special>{
        {"%laneid", {vectorised<read_lane>()}},
        {"%lanemask_lt", {read_lane_mask, b32, lanes_below}},
        {"%lanemask_le", {read_lane_mask, b32, lanes_below | own_lane}},
        {"%lanemask_eq", {read_lane_mask, b32, own_lane}},
        {"%lanemask_ge", {read_lane_mask, b32, own_lane | lanes_above}},
        {"%lanemask_gt", {read_lane_mask, b32, lanes_above}},
        {"%warpid", {read_fact, b32, warp_number}},
        {"%smid", {read_fact, b32, multiprocessor}},
        {"%dynamic_smem_size", {read_fact, b32, dynamic_shared_bytes}},
        {"%cluster_ctarank", {read_fact, b32, rank_in_cluster}},
        {"%cluster_nctarank", {read_fact, b32, blocks_in_cluster}},
        {"%is_explicit_cluster", {is_explicit_cluster, pred}},
        {"%nsmid", {read_multiprocessors, b32}},
        {"WARP_SZ", {read_mode, b32, warp_size}},
        {"%clock", {read_clock}},
        {"%clock64", {read_clock, b64, 1}},
        {"%globaltimer", {read_clock, b64, 1}}};
    if (const auto extent = extents.find(name.substr(0, name.size() - 1));
        extent != extents.end() && name.back() >= 'x' && name.back() <= 'z') {
        return {extent->second, b32, static_cast<u32>(name.back() - 'x')};
    }
    const auto found = others.find(name);
    return found == others.end() ? Special() : found->second;
}

const Op* stack_address(const Op& op, Warp& warp) {
    return give_all<u64>(op, warp, warp.frame->stack + op.number);
}

const Op* add_offset(const Op& op, Warp& warp) {
    LaneArray<u64> sums;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        sums[lane] = warp.values<u64>(op.slots[1])[lane] + op.number;
    }
    set_lanes(warp.values<void>(op.slots[0]), warp.lanes, sums.data());
    return &op + 1;
}

const Op* argument_address(const Op& op, Warp& warp) {
    return give_all<u64>(op, warp, warp.block.launch().arguments.bits().start + op.number);
}

InstructionTable move_instructions() {
    return {{"mov", decode_move},
            {"undefined", decode_undefined},
            {"cvta", decode_change_of_space},
            {"isspacep", decode_test_of_space}};
}

} // namespace gpulab::emulator
