#include "debug/session.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

Json break_request(int number, const DebugSession::Point& point) {
    return {{"op", "break"},
            {"number", number},
            {"where", point.where},
            {"condition", point.condition}};
}

[[noreturn]] void give_up_repeating(const Json& stop) {
    throw DebugError(
        stop["reason"] == "interrupt"
            ? "interrupted"
            : "the program did not do the same when it ran again, so the debugger cannot "
              "go back. Give its random numbers a fixed seed");
}

} // namespace

DebugSession::DebugSession(DebugTarget target, Print printer)
    : print(std::move(printer)), target_(std::move(target)) {
    restart();
}

void DebugSession::restart() {
    adopt(std::make_unique<Debuggee>(target_));
    has_started_ = false;
    known_findings_ = 0;
}

// A watchpoint is of an address, which a new run does not share.
void DebugSession::adopt(std::unique_ptr<Debuggee> debuggee) {
    debuggee_ = std::move(debuggee);
    has_started_ = true;
    debuggee_->on_event = [this](const Json& event) {
        print(event.value("output", ""));
        if (const int number = event.value("ended_watchpoint", 0); points_.erase(number) != 0) {
            print(fmt::format("Watchpoint {} has ended with its block.\n", number));
        }
    };
    for (const auto& [number, point] : std::map(points_)) {
        if (point.is_watch) {
            points_.erase(number);
            print(fmt::format("Watchpoint {} has ended with its run.\n", number));
        } else {
            debuggee_->ask(break_request(number, point));
        }
    }
}

Debuggee& DebugSession::ready() {
    if (debuggee_->has_ended()) {
        restart();
    }
    return *debuggee_;
}

Json DebugSession::ask(Json request) {
    if (!is_running()) {
        throw DebugError("the program is not running; set a breakpoint in a kernel, and run");
    }
    request.emplace("thread", stop_.value("thread", 0));
    request.emplace("level", level);
    return debuggee_->ask(request);
}

Json DebugSession::add_breakpoint(const std::string& where, const std::string& condition) {
    Point point{where, condition};
    Json place = ready().ask(break_request(last_number_ + 1, point));
    // A bare line is one of the file in which the program is stopped now.
    if (where.find_first_not_of("0123456789") == std::string::npos) {
        point.where = place.value("file", "") + ':' + where;
    }
    points_[++last_number_] = point;
    place["number"] = last_number_;
    return place;
}

Json DebugSession::add_watchpoint(const std::string& expression) {
    const Json value =
        ask({{"op", "watch"}, {"number", last_number_ + 1}, {"expression", expression}});
    points_[++last_number_] = {expression, "", true};
    return {{"number", last_number_}, {"value", value}};
}

void DebugSession::remove(int number) {
    if (points_.erase(number) == 0) {
        throw DebugError(fmt::format("there is no breakpoint or watchpoint {}", number));
    }
    if (!debuggee_->has_ended()) {
        debuggee_->ask({{"op", "delete"}, {"number", number}});
    }
}

void DebugSession::arrive(Json stop) {
    stop_ = std::move(stop);
    level = 0;
    ++stops_;
}

std::pair<std::unique_ptr<Debuggee>, Json> DebugSession::repeat(Json goal) const {
    auto debuggee = std::make_unique<Debuggee>(target_);
    goal["input"] = input_;
    Json stop = debuggee->resume(std::move(goal));
    return {std::move(debuggee), std::move(stop)};
}

void DebugSession::go_on(Json request) {
    request["known_findings"] = known_findings_;
    Json stop = debuggee_->resume(std::move(request));
    if (stop.contains("cause")) {
        stop["cause"]["goal"] = "moment";
        if (auto [earlier, there] = repeat(stop["cause"]); there["reason"] == "arrived") {
            known_findings_ = stop["cause"]["known_findings"];
            adopt(std::move(earlier));
            there.update({{"reason", "finding"}, {"text", stop["text"]}});
            stop = std::move(there);
        }
    }
    arrive(std::move(stop));
}

void DebugSession::run(const std::string& input) {
    if (!input.empty() && access(input.c_str(), R_OK) != 0) {
        throw DebugError(fmt::format("cannot read {}: {}", input, errno_text()));
    }
    input_ = input.empty() ? input_ : input;
    if (has_started_) {
        restart();
    }
    has_started_ = true;
    go_on({{"goal", "anywhere"}, {"input", input_}});
}

void DebugSession::resume(const std::string& goal) {
    if (!is_running()) {
        throw DebugError("the program is not running; start it with run");
    }
    if (goal == "finish" && level + 1 >= stop_["calls"].size()) {
        throw DebugError("this is the kernel itself, and no call that can finish");
    }
    go_on({{"goal", goal},
           {"thread", stop_.value("thread", 0)},
           {"level", goal == "step" ? 0 : level}});
}

// With no run under way, the question is about the end of one.
void DebugSession::go_to_writer(const std::string& expression) {
    const Json request{{"op", "last_write"}, {"expression", expression}};
    Json write = is_running() ? ask(request) : repeat({{"goal", "end"}}).first->ask(request);
    const std::string call = write["call"];
    const std::int64_t distance = write.value("distance", 0L);
    if (write["goal"]["moment"] == 0 || (!call.empty() && distance != 0)) {
        throw DebugError(
            fmt::format("no thread has written {}, nor anything beside it", expression));
    }
    if (!call.empty()) {
        return print(
            fmt::format("No thread wrote {} last: the host did, with {}.\n", expression, call));
    }
    write["goal"]["goal"] = "moment";
    auto [earlier, stop] = repeat(write["goal"]);
    if (!stop.value("is_write", false)) {
        give_up_repeating(stop);
    }
    const std::string value = stop.value("value", "");
    std::string text =
        distance == 0
            ? fmt::format("This store was the last to write {}{}.\n", expression,
                          value.empty() ? "" : ", with the value " + value)
            : fmt::format(
                  "No thread has written {}. This store wrote the nearest element that has a "
                  "value, {} {} it.\n",
                  expression, std::abs(distance), distance < 0 ? "before" : "after");
    if (!value.empty() && write.value("value", value) != value) {
        text +=
            fmt::format("It became {} later, so host code has changed it, or the program does not "
                        "do the same in each run.\n",
                        write.value("value", ""));
    }
    stop.update({{"reason", "writer"}, {"text", text}});
    adopt(std::move(earlier));
    arrive(std::move(stop));
}

Json DebugSession::this_pass() const {
    if (!stop_.contains("statement")) {
        throw DebugError("the thread has not reached any line of yours");
    }
    Json goal;
    for (const char* key : {"launch", "block", "thread", "statement", "moment"}) {
        goal[key] = stop_[key];
    }
    // To count in every run would slow it.
    goal["goal"] = "moment";
    goal["pass"] = repeat(goal).second.value("passes", 0);
    return goal;
}

// Blocks and warps take turns here. So the thread is met where it passes this line, which it may
// have done already, or not yet.
void DebugSession::go_to_thread(const Json& indices) {
    Json request = indices;
    request["op"] = "locate";
    const Json found = ask(request);
    std::string text;
    if (!found["is_beside"]) {
        Json goal = this_pass();
        goal.update({{"goal", "pass"}, {"block", found["block"]}, {"thread", found["thread"]}});
        auto [other, stop] = repeat(goal);
        if (stop["reason"] == "missed" && stop["passes"] != 0) {
            text = "It comes to this line less often, and this is the last time.\n";
            goal["pass"] = stop["passes"];
            std::tie(other, stop) = repeat(goal);
        }
        if (stop["reason"] == "arrived") {
            stop.update({{"reason", "thread"}, {"text", text}});
            adopt(std::move(other));
            return arrive(std::move(stop));
        }
        if (found["block"] != stop_["block"]) {
            throw DebugError(fmt::format("{} never comes to this line", found.value("name", "")));
        }
        text = "It never comes to the line at which you were.\n";
    }
    Json stop = ask({{"op", "describe"}, {"thread", found["thread"]}});
    stop.update({{"reason", "thread"}, {"text", text}});
    arrive(std::move(stop));
}

void DebugSession::look_at(int thread) {
    if (stop_.value("thread", thread) != thread) {
        stop_.update(ask({{"op", "describe"}, {"thread", thread}}));
    }
    level = 0;
}

Json DebugSession::values_in_block(const std::string& expression) {
    Json cells = ask({{"op", "table"}, {"expression", expression}});
    if (std::ranges::none_of(cells, [](const Json& cell) { return cell.is_null(); })) {
        return cells;
    }
    Json goal = this_pass();
    goal.update({{"goal", "table"}, {"expression", expression}, {"level", level}});
    const Json stop = repeat(goal).second;
    if (!stop.contains("cells")) {
        give_up_repeating(stop);
    }
    for (std::size_t i = 0; i < stop["cells"].size(); ++i) {
        cells[i] = cells[i].is_null() ? stop["cells"][i] : cells[i];
    }
    return cells;
}

} // namespace gpulab::host
