// Branches, calls, barriers and the ends of threads.
#include "lanes.h"

#include "../debug_info.h"
#include "../natives.h"
#include "../settings.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

using Kind = ptx::Operand::Kind;

// The slots are a vote's result, the barrier's number, how many threads come, and the vote.
const Op* reach_barrier(const Op& op, Warp& warp) {
    const int lane = std::countr_zero(warp.lanes);
    warp.block.arrive(warp, op, warp.values<u32>(op.slots[1])[lane] % Block::barrier_count,
                      warp.values<u32>(op.slots[2])[lane], warp.predicate(op.slots[3]));
    return std::bit_cast<BarrierKind>(op.mode).waits ? leave_path : &op + 1;
}

const Op* reach_block_barrier(const Op& op, Warp& warp) {
    warp.block.arrive(warp, op);
    return leave_path;
}

void emit_barrier(Decoder& d, BarrierKind kind, std::initializer_list<Slot> slots) {
    d.emit(reach_barrier, slots, std::bit_cast<u32>(kind)).tally = Op::Tally::barrier;
}

void decode_barrier(Decoder& d) {
    if (d.has("warp")) {
        return decode_warp_barrier(d);
    }
    if (d.has("cluster")) {
        return decode_cluster_barrier(d);
    }
    d.ignore({"cta"});
    BarrierKind kind{.is_aligned = d.has("aligned") || d.name() == "bar"};
    const int form = d.choice({"sync", "arrive", "red"});
    kind.waits = form != 1;
    if (form == 0 && d.operand_count() == 1 && d.operand(0).kind == Kind::integer &&
        d.operand(0).value == 0) {
        d.emit(reach_block_barrier, {}, std::bit_cast<u32>(kind)).tally = Op::Tally::barrier;
        return;
    }
    const std::size_t votes = form == 2 ? 1 : 0;
    kind.vote =
        static_cast<BarrierKind::Vote>(votes == 0 ? 0 : 1 + d.choice({"popc", "and", "or"}));
    const Slot zero = d.constant(0, b32);
    const Slot result = votes == 0 ? 0 : d.result(d.type() == pred ? pred : b32);
    emit_barrier(d, kind,
                 {result, d.source(votes, b32),
                  d.operand_count() > 1 + 2 * votes ? d.source(votes + 1, b32) : zero,
                  votes == 0 ? zero : d.source(d.operand_count() - 1, pred)});
}

const Op* call_native(const Op& op, Warp& warp) {
    NativeCall call(warp, op);
    for_each_lane(warp.lanes, [&](int lane) {
        call.lane = lane;
        op.details->native(call);
    });
    return &op + 1;
}

// Lanes may have pointers to different functions.
const Op* call_function(const Op& op, Warp& warp) {
    const u64* const targets = warp.values<u64>(op.slots[0]);
    const auto& functions = warp.block.program().functions;
    for (Lanes left = warp.lanes, same = 0; left != 0; left &= ~same) {
        const int first = std::countr_zero(left);
        const auto callee = functions.find(targets[first]);
        if (callee == functions.end()) {
            throw Fault{error(targets[first] == 0 ? FindingKind("null_pointer")
                                                  : FindingKind("host_pointer"),
                              warp.thread_name(first) +
                                  " calls through a pointer that is not to a device function",
                              {warp.place_of(op)},
                              "Take the function's address in device code. Make an object with "
                              "virtual functions there too."),
                        cudaErrorIllegalAddress, FaultKind::crash};
        }
        same = 0;
        for_each_lane(left,
                      [&](int lane) { same |= Lanes{targets[lane] == targets[first]} << lane; });
        warp.call(op, callee->second, same);
    }
    return leave_path;
}

const Op* refuse_undefined(const Op& op, Warp& warp) {
    const bool is_of_cuda =
        op.details->text.starts_with("__") || op.details->text.starts_with("cuda");
    if (is_of_cuda) {
        throw Fault{error("unsupported",
                          fmt::format("the emulator cannot run {} in a kernel", op.details->text),
                          {warp.place_of(op)}, "Run this program on a GPU.")};
    }
    throw Fault{error("execution_space",
                      fmt::format("{} calls '{}', which no file defines for the device",
                                  warp.first_thread_name(), op.details->text),
                      {warp.place_of(op)},
                      "A kernel can call only __device__ functions. If it is in another file, "
                      "compile both with -rdc=true.")};
}

Native native_named(std::string_view name) {
    for (const NativeTable* table :
         {&maths_functions(), &language_functions(), &runtime_functions()}) {
        if (const auto found = table->find(name); found != table->end()) {
            return found->second;
        }
    }
    return nullptr;
}

// call (result), function, (arguments), prototype
void decode_call(Decoder& d) {
    d.ignore({"uni"});
    const std::size_t at = d.operand(0).kind == Kind::list ? 1 : 0;
    const ptx::Operand& target = d.operand(at);
    if (target.name == "gpulab_emulator_grid_barrier") {
        const Slot zero = d.constant(0, b32);
        return emit_barrier(d, {.is_grid = true}, {0, zero, zero, zero});
    }
    Details details;
    for (const ptx::Operand& result : d.operand(0).parts) {
        details.result = d.part_of(result);
    }
    for (std::size_t i = 0; at + 1 < d.operand_count() && i < d.operand(at + 1).parts.size(); ++i) {
        details.arguments.push_back(d.part_of(d.operand(at + 1).parts[i]));
    }
    if (d.callee(target).function != nullptr || target.kind != Kind::name) {
        d.add_details(d.emit(call_function, {d.source(target, b64)})) = std::move(details);
        return;
    }
    details.native = native_named(target.name);
    details.text = function_name(std::string(target.name).c_str());
    const Handler handler = details.native != nullptr ? call_native : refuse_undefined;
    d.add_details(d.emit(handler, {})) = std::move(details);
}

void decode_return(Decoder& d) {
    d.ignore({"uni"});
    d.emit([](const Op&, Warp& warp) { return warp.leave_function(); }, {});
}

void decode_exit(Decoder& d) {
    d.emit([](const Op&, Warp& warp) { return warp.end_threads(); }, {});
}

const Op* stop_at_trap(const Op& op, Warp& warp) {
    throw Fault{error("trap", warp.first_thread_name() + " calls __trap()", {warp.place_of(op)},
                      "Change the call, or keep threads from reaching it."),
                cudaErrorLaunchFailure, FaultKind::crash};
}

// A kernel ends before the next starts, so there is nothing to wait for.
const Op* await_dependency(const Op& op, Warp& warp) {
    if (warp.block.is_checked()) {
        notify(DependencyAwaited{op, warp});
    }
    return &op + 1;
}

void decode_dependency(Decoder& d) {
    d.needs(90);
    if (d.choice({"wait", "launch_dependents"}) == 0) {
        d.emit(await_dependency, {});
    }
}

// The emulator's own, with -G: `statement NUMBER, BLOCK_OF_VARIABLES`. A brief one is followed so
// soon by the next that the lanes need a note of it only if they may stop here.
template <bool is_brief>
const Op* pass_statement(const Op& op, Warp& warp) {
    if (!is_debugged) {
        return &op + 1;
    }
    const bool has_alarm = ++coverage.moment >= alarms.moment.load(std::memory_order_relaxed) ||
                           alarms.statements[op.mode] != 0;
    if (is_brief && !has_alarm) {
        return &op + 1;
    }
    const auto block =
        static_cast<u32>(warp.values<u64>(op.slots[0])[std::countr_zero(warp.lanes)]);
    LaneArray<u32> numbers;
    numbers.fill(op.mode);
    set_lanes(warp.stack_byte(block, 0), warp.lanes, numbers.data());
    warp.frame->variables = block;
    if (has_alarm) {
        reach_statement(warp, op.mode);
    }
    return &op + 1;
}

void decode_statement(Decoder& d) {
    d.emit(d.has("brief") ? vectorised<pass_statement<true>>()
                          : vectorised<pass_statement<false>>(),
           {d.source(1, b64)}, d.module().first_statement + d.operand(0).value);
}

const Op* sleep(const Op& op, Warp& warp) {
    warp.poll();
    return &op + 1;
}

} // namespace

const Op* branch(const Op& op, Warp& warp) {
    const Lanes taking = (warp.predicate(op.slots[0]) ^ op.mode) & warp.lanes;
    if (taking == 0) {
        return &op + 1;
    }
    if (taking == warp.lanes) {
        return jump(op, warp);
    }
    if (op.number > 0) {
        warp.part(taking, &op + op.number);
        return &op + 1;
    }
    warp.part(warp.lanes & ~taking, &op + 1);
    return warp.go_back(&op + op.number);
}

const Op* jump(const Op& op, Warp& warp) {
    return op.number > 0 ? &op + op.number : warp.go_back(&op + op.number);
}

const Op* refuse_unknown(const Op& op, Warp& warp) {
    std::string text = op.details->text;
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    if (op.mode != 0) {
        throw Fault{
            error("wrong_architecture",
                  fmt::format("the PTX '{}' needs compute capability {}.{}, and the program is "
                              "built for {}.{}",
                              text.substr(0, text.find(' ')), op.mode / 10, op.mode % 10,
                              hardware::generation().major(), hardware::generation().minor()),
                  {warp.place_of(op)},
                  fmt::format("Build it with -arch=sm_{}{}.", op.mode,
                              text.starts_with("wgmma") ? "a" : "")),
            cudaErrorNoKernelImageForDevice, FaultKind::crash};
    }
    throw Fault{
        error("unsupported",
              fmt::format("the emulator cannot run the PTX '{}'", text.substr(0, text.find("  "))),
              {warp.place_of(op)}, "Run this program on a GPU.")};
}

InstructionTable control_instructions() {
    return {{"bar", decode_barrier},
            {"barrier", decode_barrier},
            {"call", decode_call},
            {"ret", decode_return},
            {"exit", decode_exit},
            {"statement", decode_statement},
            {"trap", [](Decoder& d) { d.emit(stop_at_trap, {}); }},
            {"brkpt", [](Decoder& d) { d.emit(stop_at_trap, {}); }},
            {"nanosleep", [](Decoder& d) { d.emit(sleep, {d.source(0, d.type())}); }},
            {"griddepcontrol", decode_dependency}};
}

} // namespace gpulab::emulator
