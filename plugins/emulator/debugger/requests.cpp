// What the debugger can be asked while the program is stopped. A thread is named by its index in
// the stopped block, and a call by its level: 0 is the innermost.
#include "debugger.h"
#include "values.h"

#include "../engine/settings.h"

#include <fmt/format.h>

namespace gpulab::emulator::debug {
namespace {

using Json = nlohmann::json;

Json json_of(const Position& position) {
    return {{"function", position.scope->of_function().function},
            {"file", *position.file},
            {"line", position.line}};
}

Json json_of(Thread thread) {
    constexpr const char* states[] = {"running", "ready",       "at_barrier", "in_warp_call",
                                      "polling", "not_started", "ended"};
    Json json{{"name", thread.block->launch().shape.threads.index_name(thread.index)},
              {"index", thread.index},
              {"full_name", thread.name()},
              {"state", states[static_cast<int>(thread.state())]}};
    if (const Place place = thread.waiting_place(); place.line != 0) {
        json.update({{"file", place.file}, {"line", place.line}});
    } else if (const auto statement = thread.statement()) {
        json.update(json_of(statements()[*statement]));
    }
    return json;
}

// A single number counts through all dimensions.
std::uint64_t rank_in(const Extent& extent, const Json& given, const char* what) {
    std::vector<std::uint64_t> index = given;
    const bool is_rank = index.size() == 1;
    index.resize(3);
    if (is_rank ? index[0] >= extent.volume()
                : index[0] >= extent.x || index[1] >= extent.y || index[2] >= extent.z) {
        throw BadRequest(fmt::format("there is no such {}: the last is {}", what,
                                     extent.index_name(extent.volume() - 1)));
    }
    return index[0] + extent.x * (index[1] + extent.y * index[2]);
}

// The pointer to a place in global or shared memory.
std::uint64_t pointer_of(const Term& term, const Context& context) {
    const std::uint64_t pointer = term.is_place ? term.in_first_lane(context) : local_window;
    if (is_in_window(pointer, local_window) || term.type->bytes() == 0) {
        throw BadRequest("that is not in global or shared memory: name an element, such as out[3]");
    }
    return pointer;
}

} // namespace

Thread Debugger::thread_in(const Json& request) const {
    const unsigned index = request.value("thread", stopped_.index);
    if (stopped_.block != nullptr && index >= stopped_.block->launch().shape.threads.volume()) {
        throw BadRequest("the block has no such thread");
    }
    return {stopped_.block, index};
}

Debugger::Focus Debugger::focus_on(Thread thread, std::size_t level) {
    if (thread.block == nullptr) {
        return {};
    }
    const std::vector<Call> calls = calls_of(thread);
    const Call call = level < calls.size() ? calls[level] : Call();
    return {call.position, {&thread.warp(), call.variables, 1U << thread.lane()}};
}

Term Debugger::parse(const Json& request, const Focus& focus) const {
    return parse_expression(request["expression"], focus.position, known_, focus.context);
}

Json Debugger::describe(Thread thread) const {
    Json json{{"launch", launch_}, {"moment", coverage.moment}, {"calls", Json::array()}};
    if (thread.block == nullptr) {
        return json;
    }
    const Launch& launch = thread.block->launch();
    json.update({{"name", thread.name()},
                 {"kernel", launch.kernel->name},
                 {"block", thread.block->rank()},
                 {"thread", thread.index},
                 {"width", launch.shape.threads.x},
                 {"state", json_of(thread)["state"]}});
    for (const Call& call : calls_of(thread)) {
        json["calls"].push_back(json_of(*call.position));
    }
    if (const auto statement = thread.statement()) {
        json["statement"] = *statement;
    }
    return json;
}

// A line may be in several kernels or calls. The condition holds for those that know its names.
Json Debugger::add_breakpoint(const Json& request) {
    const Position* const here = focus_on(thread_in(request), 0).position;
    const std::string condition = request.value("condition", "");
    std::optional<BadRequest> refusal;
    Json place;
    breakpoints_.resize(statements().size());
    for (const std::uint32_t number :
         find_statements(request["where"], here != nullptr ? here->file : nullptr)) {
        const Statement& statement = statements()[number];
        try {
            breakpoints_[number].push_back(
                {request["number"],
                 condition.empty()
                     ? std::nullopt
                     : std::optional(loaded(parse_expression(condition, &statement, known_)))});
            place = json_of(statement);
        } catch (const BadRequest& bad) {
            refusal = bad;
        }
    }
    return place.is_null() ? throw BadRequest(*refusal) : place;
}

Json Debugger::add_watchpoint(const Json& request) {
    const Focus focus = focus_on(thread_in(request), request.value("level", 0));
    const Term term = parse(request, focus);
    const std::uint64_t pointer = pointer_of(term, focus.context);
    const Term place{term.type, constant(term.type, pointer).get, true};
    std::string value = value_text(place, focus.context);
    watchpoints_.push_back({request["number"],
                            {host_address(stopped_.block, pointer), term.type->bytes()},
                            is_in_window(pointer, shared_window) ? stopped_.block : nullptr,
                            place,
                            value});
    return value;
}

Json Debugger::evaluate(const Json& request) const {
    const Focus focus = focus_on(thread_in(request), request.value("level", 0));
    const Term term = parse(request, focus);
    return {{"type", term.type->name()},
            {"value", value_text(term, focus.context,
                                 request.value("is_hexadecimal", false) ? Notation::hexadecimal
                                                                        : Notation::usual)},
            {"parts", parts_of(term, focus.context)}};
}

Json Debugger::cell(const Json& request, Thread thread) const try {
    const Focus focus = focus_on(thread, request.value("level", 0));
    return value_text(parse(request, focus), focus.context, Notation::brief);
} catch (const BadRequest&) {
    return "?";
}

// Only the threads that are at the same statement have a cell.
Json Debugger::table(const Json& request) const {
    const Thread chosen = thread_in(request);
    parse(request, focus_on(chosen, request.value("level", 0)));
    Json cells = Json::array();
    for (Thread thread{chosen.block}; thread.index < chosen.block->launch().shape.threads.volume();
         ++thread.index) {
        cells.push_back(thread.statement() == chosen.statement() && thread.state() == chosen.state()
                            ? cell(request, thread)
                            : Json());
    }
    return cells;
}

Json Debugger::locate(const Json& request) const {
    const Thread from = thread_in(request);
    const Launch& launch = from.block->launch();
    const std::uint64_t block = request.contains("to_block")
                                    ? rank_in(launch.shape.blocks, request["to_block"], "block")
                                    : from.block->rank();
    const Thread to{from.block, static_cast<unsigned>(request.contains("to_thread")
                                                          ? rank_in(launch.shape.threads,
                                                                    request["to_thread"], "thread")
                                                          : from.index)};
    return {{"block", block},
            {"thread", to.index},
            {"name", launch.thread_name(block, to.index)},
            {"is_beside", block == from.block->rank() && to.statement() == from.statement() &&
                              to.state() == from.state()}};
}

Json Debugger::last_write(const Json& request) {
    const Focus focus = focus_on(thread_in(request), request.value("level", 0));
    const Term term = parse(request, focus);
    const std::uint64_t pointer = pointer_of(term, focus.context);
    const std::uint64_t since =
        is_in_window(pointer, shared_window) ? block_starts_[stopped_.block] : 0;
    Region range(host_address(stopped_.block, pointer), term.type->bytes());
    const std::optional<Buffer> buffer = buffer_near(range.start);
    if (buffer && !buffer->holds(range)) {
        throw BadRequest("that is out of bounds: " +
                         describe_part(range, *buffer, name_of(*buffer)));
    }
    Json json;
    if (writers_.last(range, since).moment == 0) {
        const std::int64_t distance = writers_.distance_to_written(range, since);
        json["distance"] = distance;
        range.start += distance * range.size;
    } else if (term.type->is_scalar() && memory_of(stopped_.block, pointer) != nullptr) {
        json["value"] = value_text(term, focus.context);
    }
    const Writers::Write write = writers_.last(range, since);
    json["call"] = write.call;
    json["goal"] = {{"moment", write.moment}, {"lane", write.lane}};
    if (term.type->is_real() || (term.type->is_integer() && term.type->enumerators.empty())) {
        json["goal"].update(
            {{"kind", term.type->kind}, {"bytes", range.size}, {"within", range.start % 16}});
    }
    return json;
}

Json Debugger::answer(const Json& request) {
    const std::string op = request["op"];
    if (op == "break") {
        return add_breakpoint(request);
    }
    if (op == "watch") {
        return add_watchpoint(request);
    }
    if (op == "evaluate") {
        return evaluate(request);
    }
    if (op == "last_write") {
        return last_write(request);
    }
    Json list = Json::array();
    if (op == "delete") {
        const auto is_named = [&](const auto& point) { return point.number == request["number"]; };
        for (std::vector<Breakpoint>& here : breakpoints_) {
            std::erase_if(here, is_named);
        }
        return std::erase_if(watchpoints_, is_named);
    }
    const Thread thread = thread_in(request);
    if (thread.block == nullptr) {
        throw BadRequest("no thread is stopped; set a breakpoint in a kernel, and run");
    }
    if (op == "threads") {
        for (unsigned index = 0; index < thread.block->launch().shape.threads.volume(); ++index) {
            list.push_back(json_of(Thread{thread.block, index}));
        }
        return list;
    }
    if (op == "variables") {
        const Position* const position = focus_on(thread, request.value("level", 0)).position;
        for (const Variable* variable :
             position != nullptr ? local_variables(*position) : std::vector<const Variable*>()) {
            list.push_back({{"name", variable->name}, {"is_argument", variable->is_argument}});
        }
        return list;
    }
    return op == "table" ? table(request) : op == "locate" ? locate(request) : describe(thread);
}

void Debugger::resume(const Json& request) {
    constexpr std::string_view goals[] = {"anywhere", "step", "next",  "finish",
                                          "moment",   "pass", "table", "end"};
    order_ = request;
    goal_ = static_cast<Goal>(std::ranges::find(goals, request.value("goal", "")) - goals);
    const Thread thread = is_repeating() ? Thread() : thread_in(request);
    goal_moment_ = request.value("moment", 0UL);
    goal_launch_ = request.value("launch", launch_);
    goal_block_ = request.value("block", thread.block != nullptr ? thread.block->rank() : 0);
    goal_thread_ = request.value("thread", 0U);
    goal_statement_ = request.value("statement", thread.statement().value_or(0));
    goal_depth_ = calls_of(thread).size() - request.value("level", 0UL);
    cells_ = Json::array();
    passes_.assign(hardware::max_threads_per_block, 0);
    // A finding would end the launch before the other threads have come.
    settings.checks = goal_ == Goal::table ? Checks::none : settings.checks;
    if (request.contains("input") &&
        std::freopen(request.value("input", "").c_str(), "r", stdin) == nullptr) {
        std::perror("gpulab: cannot open the program's input");
    }
}

} // namespace gpulab::emulator::debug
