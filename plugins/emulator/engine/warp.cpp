#include "warp.h"

#include "grid.h"
#include "instructions/meetings.h"

#include <fmt/format.h>

namespace gpulab::emulator {
namespace {

using hardware::for_each_lane;
using hardware::warp_size;
using State = Path::State;

constexpr int rounds_per_turn = 1024; // of any loop
constexpr unsigned polls_of_a_wait = 16;

Lanes lanes_of(unsigned warp, std::uint64_t threads) {
    return all_lanes >> (warp_size - std::min<std::uint64_t>(
                                         threads - std::uint64_t{warp} * warp_size, warp_size));
}

// A function ends before its caller goes on.
bool is_behind(const Path& a, const Path& b) {
    return a.frame->depth != b.frame->depth ? a.frame->depth > b.frame->depth : a.at < b.at;
}

} // namespace

Warp::Warp(Block& owner, unsigned number)
    : block(owner), index(number), all(lanes_of(number, owner.launch().shape.threads.volume())),
      fuel_(rounds_per_turn) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const auto [x, y, z] = block.launch().shape.threads.index_of(thread(lane));
        thread_index[0][lane] = x;
        thread_index[1][lane] = y;
        thread_index[2][lane] = z;
    }
}

void Warp::start(const Program& program) {
    lanes = live = all;
    if (root_.function != program.kernel) {
        root_ = {program.kernel, program.kernel->registers};
        frame = &root_;
        registers = root_.register_bytes();
        make_room(root_, program.ops[program.kernel->entry]);
        for (const Op* op = &program.ops[program.kernel->prologue];
             op != &program.ops[program.kernel->entry];) {
            op = op->run(*op, *this);
        }
    }
    for (std::size_t i = program.kernel->prologue;
         block.op_counts() != nullptr && i < program.kernel->entry; ++i) {
        ++block.op_counts()[i].warps;
        block.op_counts()[i].lanes += std::popcount(all);
    }
    frames_.clear();
    paths.clear();
    paths.push_back({&program.ops[program.kernel->entry], &root_, all});
    active = at_cluster_barrier = 0;
    fuel_ = rounds_per_turn;
    polls_ = 0;
}

Warp::Turn Warp::run() {
    for (std::size_t i = 0; has_polled_ && i < paths.size(); ++i) {
        paths[i].state = paths[i].state == State::polling ? State::ready : paths[i].state;
    }
    bool can_run = false;
    is_turn_over_ = has_polled_ = false;
    while (const Op* op = is_turn_over_ ? nullptr : take_path()) {
        can_run = true;
        op = block.op_counts() != nullptr ? block.grid().is_timed() ? run_path<Extra::times>(op)
                                                                    : run_path<Extra::counts>(op)
             : block.follows_values ? run_path<Extra::flows>(op)
                                          : run_path<Extra::none>(op);
        if (op != leave_path) {
            paths.push_back({op, frame, lanes});
        } else if (paths.size() == 1 && paths[0].state == State::at_barrier) {
            break;
        }
    }
    return !can_run ? Turn::none : has_polled_ ? Turn::polled : Turn::ran;
}

inline const Op* Warp::take_path() {
    if (paths.size() > 1 || first_to_run != all_lanes) {
        return take_one_of_paths();
    }
    if (paths.empty() || paths[0].state != State::ready) {
        return nullptr;
    }
    const Op* const at = paths[0].at;
    frame = paths[0].frame;
    registers = frame->register_bytes();
    lanes = paths[0].lanes;
    stop_ = leave_path;
    paths.clear();
    return at;
}

// Makes the path that is furthest behind the running one, with all that are at the same place.
const Op* Warp::take_one_of_paths() {
    const Path* first = nullptr;
    Lanes side = first_to_run;
    for (int tries = 0; first == nullptr; ++tries) {
        if (tries == 2) {
            return nullptr;
        }
        side = tries == 0 ? side : ~side;
        for (const Path& path : paths) {
            if (path.state == State::ready && (path.lanes & side) != 0 &&
                (first == nullptr || is_behind(path, *first))) {
                first = &path;
            }
        }
    }
    const Op* const at = first->at;
    frame = first->frame;
    registers = frame->register_bytes();
    lanes = 0;
    stop_ = leave_path;
    std::size_t kept = 0;
    for (Path& path : paths) {
        if (path.state == State::ready && path.frame == frame && (path.lanes & side) != 0) {
            if (path.at == at) {
                lanes |= path.lanes & side;
                path.lanes &= ~side;
            } else {
                stop_ = std::min(stop_, path.at);
            }
        }
        if (path.lanes != 0) {
            paths[kept++] = path;
        }
    }
    paths.erase(paths.begin() + static_cast<std::ptrdiff_t>(kept), paths.end());
    return at;
}

template <Warp::Extra extra>
const Op* Warp::run_path(const Op* op) {
    std::uint64_t steps = 0;
    do {
        if constexpr (extra == Extra::counts) {
            OpCount& count = block.op_counts()[op - block.program().ops.data()];
            ++count.warps;
            count.lanes += std::popcount(lanes);
        } else if constexpr (extra == Extra::flows) {
            if (const Flow* flow = block.program().flow_of(*op);
                flow != nullptr && op == &block.program().ops[flow->first_op]) {
                follow_values(*flow, *this);
            }
        }
        const Op& current = *op;
        op = op->run(*op, *this);
        if (extra == Extra::times) {
            time_step(current, *this);
        }
        ++steps;
    } while (op < stop_);
    block.add_steps(steps);
    return op;
}

void Warp::part(Lanes leaving, const Op* at) {
    paths.push_back({at, frame, leaving});
    lanes &= ~leaving;
    stop_ = std::min(stop_, at);
}

// A path that only computes keeps its place before the warp's others, so that they still meet.
const Op* Warp::end_turn(const Op* to) {
    const bool is_waiting = std::exchange(polls_, 0) >= polls_of_a_wait;
    fuel_ = rounds_per_turn;
    is_turn_over_ = !is_waiting;
    has_polled_ = has_polled_ || is_waiting;
    block.activity.has_worked |= !is_waiting;
    paths.push_back({to, frame, lanes, is_waiting ? State::polling : State::ready});
    return leave_path;
}

void Warp::give_way() {
    polls_ = polls_of_a_wait;
    fuel_ = 0;
}

const Op* Warp::retry(const Op& op) {
    give_way();
    return end_turn(&op);
}

const Op* Warp::gather(const Op& op) {
    const auto is_here = [&](const Path& path) {
        return path.state == State::gathering && path.at == &op && path.frame == frame;
    };
    Lanes here = lanes;
    for (const Path& path : paths) {
        here |= is_here(path) ? path.lanes : 0;
    }
    if (here != all_lanes) {
        wait(op, State::gathering);
        return leave_path;
    }
    paths.clear();
    lanes = all_lanes;
    stop_ = leave_path;
    if (block.is_checked()) {
        notify(LanesMeet{index, all_lanes, true, false});
    }
    return &op + 1;
}

void Warp::notice_following() {
    stop_ = block.follows_values ? nullptr : stop_;
}

void Warp::make_room(const Frame& callee, const Op& op) {
    if (callee.stack_end() > most_stack_bytes) {
        throw Fault{error("stack_overflow",
                          fmt::format("{} overflows its stack of {} KiB", first_thread_name(),
                                      most_stack_bytes >> 10),
                          {place_of(op), block.launch().kernel->place},
                          "Look for a large local array or endless recursion."),
                    cudaErrorIllegalAddress, FaultKind::crash};
    }
    stack_.resize(std::max(stack_.size(), std::size_t{callee.stack_end()} * warp_size), poison);
}

const Op* Warp::call(const Op& op, const Function& callee, Lanes callers) {
    Frame& called = *frames_.emplace_back(std::make_unique<Frame>(Frame{
        &callee, callee.registers, frame->stack_end(), frame->depth + 1, frame, &op, callers}));
    make_room(called, op);
    for (std::size_t i = 0; i < std::min(callee.parameters.size(), op.details->arguments.size());
         ++i) {
        const StackPart to = callee.parameters[i], from = op.details->arguments[i];
        copy_on_stack(callers, called.stack + to.offset, frame->stack + from.offset,
                      std::min(to.bytes, from.bytes));
    }
    paths.push_back({&block.program().ops[callee.entry], &called, callers});
    return leave_path;
}

const Op* Warp::leave_function() {
    if (frame == &root_) {
        return end_threads();
    }
    const StackPart to = frame->call->details->result, from = frame->function->result;
    copy_on_stack(lanes, frame->caller->stack + to.offset, frame->stack + from.offset,
                  std::min(to.bytes, from.bytes));
    paths.push_back({frame->call + 1, frame->caller, lanes});
    frame->lanes &= ~lanes;
    if (frame->lanes == 0) {
        frames_.erase(
            std::ranges::find(frames_.rbegin(), frames_.rend(), frame, &std::unique_ptr<Frame>::get)
                .base() -
            1);
    }
    return leave_path;
}

// Nobody waits for a thread that has ended.
const Op* Warp::end_threads() {
    live &= ~lanes;
    block.end_threads(std::popcount(lanes));
    if (!paths.empty()) {
        hold_meetings(*this);
    }
    return leave_path;
}

void Warp::copy_on_stack(Lanes some, std::uint32_t to, std::uint32_t from, std::uint32_t bytes) {
    for (std::uint32_t at = 0; at < bytes; at += 4) {
        for_each_lane(some, [&](int lane) {
            std::copy_n(stack_byte(from + at, lane), 4, stack_byte(to + at, lane));
        });
    }
}

void Warp::read_stack(unsigned lane, std::uint32_t offset, std::span<std::byte> bytes) const {
    for (std::byte& byte : bytes) {
        byte = stack_value(offset++, lane);
    }
}

void Warp::write_stack(unsigned lane, std::uint32_t offset, std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes) {
        *stack_byte(offset++, lane) = byte;
    }
}

std::string Warp::thread_name(unsigned lane) const {
    return block.blame(thread(issuer < 0 ? lane : issuer));
}

Place Warp::place_of(const Op& op) const {
    Place place = op.site->place;
    for (const Frame* inner = frame; place.line == 0 && inner->call != nullptr;
         inner = inner->caller) {
        place = inner->call->site->place;
    }
    return place.line != 0 ? place : block.launch().place;
}

} // namespace gpulab::emulator
