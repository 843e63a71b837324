// Decides at each event whether to stop.
#include "debugger.h"

#include "values.h"

#include "../engine/settings.h"

#include <gpulab/abi.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace gpulab::emulator::debug {
namespace {

volatile std::sig_atomic_t is_interrupted = 0;

int connect_to(const char* path) {
    sockaddr_un address{AF_UNIX};
    std::strncpy(address.sun_path, path, sizeof address.sun_path - 1);
    const int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(channel, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        std::perror("gpulab: the program cannot reach the debugger");
        std::_Exit(1);
    }
    return channel;
}

} // namespace

// The second connection is for what the program prints.
void Debugger::start(const char* socket) {
    requests_ = fdopen(connect_to(socket), "r");
    const int output = connect_to(socket);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    std::signal(SIGINT, [](int) {
        is_interrupted = 1;
        alarms.moment = 0;
    });
    settings.checks = settings.checks == Checks::none ? Checks::none : Checks::all;
    stop({}, {{"reason", "ready"}, {"process", getpid()}});
}

void Debugger::send(const Json& message) const {
    std::fflush(nullptr);
    dprintf(fileno(requests_), "%s\n", dump(message).c_str());
}

void Debugger::stop(Thread thread, Json why) {
    stopped_ = thread;
    why.update(describe(thread));
    why["passes"] = passes_.empty() ? 0 : passes_[goal_thread_];
    send(why);
    for (;;) {
        char* line = nullptr;
        if (std::size_t room = 0; getline(&line, &room, requests_) < 0) {
            std::_Exit(0);
        }
        const Json request = Json::parse(line);
        std::free(line);
        if (request["op"] == "resume") {
            is_interrupted = 0;
            resume(request);
            return set_alarms();
        }
        try {
            send({{"answer", answer(request)}});
        } catch (const BadRequest& bad) {
            send({{"error", bad.what()}, {"name", bad.name}, {"names", bad.names}});
        }
    }
}

void Debugger::set_alarms() {
    breakpoints_.resize(statements().size());
    alarms_.resize(statements().size());
    for (std::size_t number = 0; number < alarms_.size(); ++number) {
        alarms_[number] =
            (is_repeating() ? number == goal_statement_ : !breakpoints_[number].empty()) ? 1 : 0;
    }
    alarms.statements = alarms_.data();
    const bool is_stepping = goal_ != Goal::anywhere && !is_repeating();
    alarms.moment = is_stepping || has_new_arguments_ ? 0
                    : goal_ == Goal::moment           ? goal_moment_
                                                      : ~0UL;
    if (is_interrupted != 0) {
        alarms.moment = 0;
    }
}

bool Debugger::is_goals(const Block& block) const {
    return launch_ == goal_launch_ && block.rank() == goal_block_;
}

// While one thread steps, the others have to run too, but they do so unseen.
Lanes Debugger::lanes_that_may_stop(const Block& block, unsigned warp, Lanes lanes) const {
    return goal_ == Goal::anywhere ? lanes
           : !is_repeating() && is_goals(block) && warp == goal_thread_ / hardware::warp_size
               ? lanes & 1U << goal_thread_ % hardware::warp_size
               : 0;
}

// The thread that the user was looking at, if it is among these.
Thread Debugger::choose_thread(const Warp& warp, Lanes lanes) const {
    const unsigned lane = goal_thread_ - warp.thread(0);
    const bool is_among =
        is_goals(warp.block) && lane < hardware::warp_size && (lanes >> lane & 1) != 0;
    return {&warp.block, warp.thread(is_among ? lane : std::countr_zero(lanes))};
}

// A buffer gets the type of the pointers into it. A lab's name for it beats all others.
void Debugger::note_pointers(const std::string& name, const Term& term, const Context& context) {
    for (const Type::Member& one : term.type->members) {
        if (one.type->kind != Type::Kind::reference) {
            note_pointers(one.name, member(term, one.name), context);
        }
    }
    if (term.type->kind != Type::Kind::pointer || term.type->target->bytes() == 0) {
        return;
    }
    const KnownPointer pointer{term.type->target, loaded(term).in_first_lane(context)};
    if (!arrays_.contains(name)) {
        known_[name] = pointer;
    }
    for (const auto& [own_name, array] : arrays_) {
        if (const Type*& element = known_[own_name].element;
            array.holds(pointer.address) && element->bytes() == pointer.element->bytes()) {
            element = pointer.element;
        }
    }
    if (const std::optional<Buffer> buffer = buffer_near(pointer.address);
        buffer && buffer->variable != nullptr && !buffer->variable->is_shared &&
        !arrays_.contains(buffer->variable->text)) {
        known_[buffer->variable->text] = {pointer.element, buffer->start};
    }
}

void Debugger::note_arguments(Thread thread) {
    const Focus focus = focus_on(thread, 0);
    for (const Variable* variable : local_variables(*focus.position)) {
        if (variable->is_argument && variable->type->kind != Type::Kind::reference) {
            note_pointers(variable->name, variable_term(*variable), focus.context);
        }
    }
}

void Debugger::reach(const Warp& warp, std::uint32_t statement) {
    if (std::exchange(has_new_arguments_, false)) {
        note_arguments({&warp.block, warp.first_thread()});
        set_alarms();
    }
    if (is_interrupted != 0) {
        return stop(choose_thread(warp, warp.lanes), {{"reason", "interrupt"}});
    }
    if (!is_repeating()) {
        if (!stops_at_breakpoint(warp, statement) && goal_ != Goal::anywhere) {
            go_on_stepping(warp, statement);
        }
        return;
    }
    if (statement == goal_statement_ && is_goals(warp.block)) {
        count_pass(warp);
    }
    if (goal_ == Goal::moment && coverage.moment >= goal_moment_) {
        stop({&warp.block, order_.value("thread", warp.first_thread())}, {{"reason", "arrived"}});
    }
}

bool Debugger::stops_at_breakpoint(const Warp& warp, std::uint32_t number) {
    const Lanes lanes = lanes_that_may_stop(warp.block, warp.index, warp.lanes);
    for (const Breakpoint& breakpoint : breakpoints_[number]) {
        Lanes hits = lanes;
        std::string problem;
        try {
            if (breakpoint.condition && lanes != 0) {
                hits = breakpoint.condition->where_true({&warp, *warp.frame->variables, lanes});
            }
        } catch (const BadRequest& bad) {
            problem = bad.what();
        }
        if (hits != 0) {
            stop(choose_thread(warp, hits),
                 {{"reason", "breakpoint"}, {"number", breakpoint.number}, {"problem", problem}});
            return true;
        }
    }
    return false;
}

void Debugger::go_on_stepping(const Warp& warp, std::uint32_t number) {
    const Statement& statement = statements()[number];
    if (stopped_.block == nullptr ||
        (is_goals(warp.block) &&
         Thread{&warp.block, goal_thread_}.state() == Thread::State::ended)) {
        if (statement.starts_line) {
            stop({&warp.block, warp.first_thread()}, {{"reason", "other_thread"}});
        }
        return;
    }
    if (lanes_that_may_stop(warp.block, warp.index, warp.lanes) == 0) {
        return;
    }
    const Thread thread{&warp.block, goal_thread_};
    const std::size_t depth = calls_of(thread).size();
    const bool is_new_line =
        statement.starts_line && (number == goal_statement_ || depth != goal_depth_ ||
                                  statement.line != statements()[goal_statement_].line);
    if (goal_ == Goal::finish ? depth < goal_depth_
                              : is_new_line && (goal_ == Goal::step || depth <= goal_depth_)) {
        return stop(thread, {{"reason", "step"}});
    }
    if (depth < goal_depth_) {
        goal_depth_ = depth;
        goal_statement_ = number;
    }
}

void Debugger::count_pass(const Warp& warp) {
    const std::uint64_t wanted = order_.value("pass", 0UL);
    bool has_arrived = false;
    hardware::for_each_lane(warp.lanes, [&](int lane) {
        const unsigned index = warp.thread(lane);
        if (++passes_[index] == wanted && goal_ == Goal::table) {
            cells_[index] = cell(order_, {&warp.block, index});
        }
        has_arrived = has_arrived || (index == goal_thread_ && passes_[index] == wanted);
    });
    if (has_arrived && goal_ == Goal::pass) {
        stop({&warp.block, goal_thread_}, {{"reason", "arrived"}});
    }
}

void Debugger::on(const Access& access) {
    if (!access.writes()) {
        return;
    }
    writers_.add(access, ++coverage.moment);
    if (goal_ != Goal::moment || coverage.moment < goal_moment_) {
        return look_at_watchpoints(access);
    }
    const unsigned lane = order_.value("lane", std::countr_zero(access.lanes));
    Json why{{"reason", "arrived"}};
    if (order_.contains("kind") && (access.lanes >> lane & 1) != 0) {
        const Type type{order_["kind"], "", order_["bytes"]};
        const std::uintptr_t address =
            access.addresses[lane] + order_.value("within", 0U) % access.bytes;
        if (std::uint64_t bits = 0; access.memory->holds({address, type.bytes()})) {
            std::memcpy(&bits, Region(address, 0).data(), type.bytes());
            why["value"] = value_text(constant(&type, widened(type, bits)), {});
        }
    }
    why["is_write"] = coverage.moment == goal_moment_ && (access.lanes >> lane & 1) != 0;
    stop({&access.block, order_.value("thread", access.thread(lane))}, why);
}

void Debugger::look_at_watchpoints(const Access& access) {
    for (Watchpoint& watch : watchpoints_) {
        int last = -1;
        hardware::for_each_lane(
            access.memory->overlaps(watch.range) ? access.lanes : 0,
            [&](int lane) { last = access.range(lane).overlaps(watch.range) ? lane : last; });
        if (last < 0 || is_repeating()) {
            continue;
        }
        const Block& reader = watch.owner != nullptr ? *watch.owner : access.block;
        const std::string old =
            std::exchange(watch.value, value_text(watch.place, {&reader.warp(0)}));
        return stop({&access.block, access.thread(last)}, {{"reason", "watchpoint"},
                                                           {"number", watch.number},
                                                           {"old", old},
                                                           {"new", watch.value}});
    }
}

// One that is found late has its cause at an earlier moment, to which the other side goes back.
void Debugger::on(const Finding& finding) {
    if (++findings_ <= order_.value("known_findings", 0UL) || is_repeating()) {
        return;
    }
    const Culprit& culprit = finding.culprit;
    if (culprit.block == nullptr) {
        return send({{"output", full_text(finding)}});
    }
    Json why{{"reason", "finding"}, {"text", full_text(finding)}, {"kind", finding.kind.text()}};
    if (culprit.moment == coverage.moment) {
        return stop({culprit.block, culprit.thread}, why);
    }
    why["cause"] = {
        {"moment", culprit.moment}, {"thread", culprit.thread}, {"known_findings", findings_}};
    stop({}, why);
}

void Debugger::on(const GridStarts& /*event*/) {
    ++launch_;
    has_new_arguments_ = true;
    set_alarms();
    for (Watchpoint& watch : watchpoints_) {
        if (memory_of(nullptr, watch.range.start) != nullptr) {
            watch.value = value_text(watch.place, {});
        }
    }
}

void Debugger::on(const GridEnds& /*event*/) {
    ++coverage.moment;
    block_starts_.clear();
}

void Debugger::on(const BlockStarts& event) {
    block_starts_[&event.block] = ++coverage.moment;
}

void Debugger::on(const BlockEnds& event) {
    if (goal_ == Goal::table && is_goals(event.block)) {
        stop({}, {{"reason", "arrived"}, {"cells", cells_}});
    } else if (goal_ == Goal::pass && is_goals(event.block)) {
        stop({}, {{"reason", "missed"}});
    }
    stopped_.block = stopped_.block == &event.block ? nullptr : stopped_.block;
    std::erase_if(watchpoints_, [&](const Watchpoint& watch) {
        return watch.owner == &event.block && (send({{"ended_watchpoint", watch.number}}), true);
    });
}

void Debugger::on(const SolveStarts& event) {
    for (const gpulab_array& array : std::span(event.problem.arrays, event.problem.array_count)) {
        arrays_[array.name] = {array.data, array.bytes};
        known_[array.name] = {keep_type({Type::Kind::opaque, "element", array.item_bytes}),
                              arrays_[array.name].start};
    }
}

// A lab fills its outputs outside any work, which leaves them unwritten.
void Debugger::on(const Transfer& transfer) {
    if (!work_.empty() && transfer.to.size != 0) {
        writers_.add(transfer.to, ++coverage.moment, work_);
    }
}

void Debugger::on(const RunEnds& /*event*/) {
    if (goal_ == Goal::end) {
        stop({}, {{"reason", "arrived"}});
    }
}

} // namespace gpulab::emulator::debug
