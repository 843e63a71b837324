// The Debug Adapter Protocol. A thread's id is its index in the stopped block, plus one.
#include "debug/commands.h"

#include "common/errors.h"
#include "debug/views.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <condition_variable>
#include <deque>
#include <thread>

namespace gpulab::host {

namespace {

constexpr std::size_t longest_request = 1 << 24;

// Shorter at the end of the input. A FILE would hold a lock that fflush(nullptr) needs.
std::string read_bytes(int input, std::size_t count) {
    std::string bytes(count, '\0');
    std::size_t done = 0;
    for (ssize_t more = 1; done < count && more > 0; done += std::max<ssize_t>(more, 0)) {
        more = read(input, &bytes[done], count - done);
    }
    return bytes.substr(0, done);
}

// Null at the end of the input, or if it is not of this protocol.
Json read_request(int input) {
    constexpr std::string_view name = "Content-Length:";
    std::string header;
    for (std::string byte; !header.ends_with("\r\n\r\n"); header += byte) {
        if (byte = read_bytes(input, 1); byte.empty() || header.size() > 1000) {
            return nullptr;
        }
    }
    const std::size_t at = header.find(name);
    const std::size_t length =
        at == std::string::npos ? 0 : std::strtoul(&header[at + name.size()], nullptr, 10);
    const std::string body = read_bytes(input, std::min(length, longest_request));
    const Json request = Json::parse(body, nullptr, false);
    return request.is_object() && request.value("command", Json()).is_string() ? request : Json();
}

// A thread of its own reads them, so that a running program can be paused or ended.
class Requests {
public:
    explicit Requests(int input) {
        std::thread([input, state = state_] {
            for (Json request = true; !request.is_null();) {
                request = read_request(input);
                const std::string command = request.is_null() ? "disconnect" : request["command"];
                for (int signals = command == "disconnect" ? 2
                                   : command == "pause"    ? 1
                                                           : 0;
                     signals > 0; --signals) {
                    interrupt_debuggee();
                }
                const std::lock_guard lock(state->mutex);
                state->waiting.push_back(request);
                state->added.notify_one();
            }
        }).detach();
    }

    Json take() {
        std::unique_lock lock(state_->mutex);
        state_->added.wait(lock, [&] { return !state_->waiting.empty(); });
        Json request = std::move(state_->waiting.front());
        state_->waiting.pop_front();
        return request;
    }

private:
    struct State {
        std::mutex mutex;
        std::condition_variable added;
        std::deque<Json> waiting;
    };
    std::shared_ptr<State> state_ = std::make_shared<State>();
};

class Adapter {
public:
    using Prepare = std::function<DebugTarget(const std::vector<std::string>&)>;

    Adapter(int output, Prepare prepare) : output_(output), prepare_(std::move(prepare)) {}

    // A request to run is answered before the program stops again.
    void serve(const Json& request) {
        const std::string command = request["command"];
        Json reply{{"type", "response"},
                   {"request_seq", request.value("seq", Json())},
                   {"command", command}};
        const std::uint64_t stops = session_ ? session_->stops() : 0;
        std::function<void()> afterwards = [] {};
        try {
            reply.update({{"success", true},
                          {"body", answer(command, request.value("arguments", Json::object()),
                                          afterwards)}});
        } catch (const std::exception& error) {
            reply.update({{"success", false}, {"message", cause_of(error)}});
        }
        send(reply);
        try {
            afterwards();
        } catch (const DebugError& error) {
            print(fmt::format("error: {}\n", error.what()));
            announce_stop();
        }
        if (session_ && session_->stops() != stops) {
            if (command == "evaluate") {
                send_event("continued", {{"threadId", 1}, {"allThreadsContinued", true}});
            } else {
                print(session_->stop().contains("text") ? stop_view(session_->stop()) : "");
            }
            announce_stop();
        }
    }

private:
    void send(Json message) {
        message["seq"] = ++sent_;
        const std::string body = to_line(message);
        write_all(output_, fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
    }

    void send_event(const char* name, Json body = Json::object()) {
        send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
    }

    void print(std::string_view text) {
        if (captured_) {
            *captured_ += text;
        } else if (!text.empty()) {
            send_event("output", {{"category", "console"}, {"output", text}});
        }
    }

    void announce_stop() {
        const Json& stop = session_->stop();
        const std::string reason = stop.value("reason", "");
        handles_.clear();
        if (reason == "ended") {
            return send_event("terminated");
        }
        // Editors keep the threads' names, which change with the block.
        send_event("thread", {{"reason", "started"}, {"threadId", stop.value("thread", 0) + 1}});
        send_event("stopped", {{"reason", reason == "breakpoint"   ? "breakpoint"
                                          : reason == "watchpoint" ? "data breakpoint"
                                          : reason == "finding"    ? "exception"
                                          : reason == "interrupt"  ? "pause"
                                                                   : "step"},
                               {"text", stop.value("text", "")},
                               {"threadId", stop.value("thread", 0) + 1},
                               {"allThreadsStopped", true}});
    }

    // It stands for a call of a thread, or for a value in one, until the next stop.
    std::size_t new_handle(Json handle) {
        handles_.push_back(std::move(handle));
        return handles_.size();
    }

    Json handle_of(const Json& arguments, const char* key) const {
        return arguments.value(key, Json()).is_number() ? handles_.at(arguments.value(key, 0UL) - 1)
                                                        : Json::object();
    }

    Json ask(Json request, const char* op) {
        request["op"] = op;
        return session_->ask(std::move(request));
    }

    Json value_of(Json call, const std::string& expression) {
        call["expression"] = expression;
        const Json found = ask(call, "evaluate");
        return {{"value", found["value"]},
                {"result", found["value"]},
                {"type", found["type"]},
                {"evaluateName", expression},
                {"variablesReference", found["parts"].empty() ? 0 : new_handle(call)}};
    }

    Json list_variables(const Json& handle) {
        const std::string whole = handle.value("expression", "");
        const bool is_plain = whole.find_first_of(" +-*/&(?") == std::string::npos;
        const std::string prefix = is_plain ? whole : '(' + whole + ')';
        const Json parts =
            whole.empty() ? ask(handle, "variables") : ask(handle, "evaluate")["parts"];
        Json variables = Json::array();
        for (const Json& part : parts) {
            const std::string name = whole.empty() ? part["name"] : part;
            try {
                variables.push_back(value_of(handle, prefix + name));
            } catch (const DebugError& error) {
                variables.push_back(
                    {{"value", fmt::format("<{}>", error.what())}, {"variablesReference", 0}});
            }
            variables.back()["name"] = name.substr(name[0] == '.' ? 1 : 0);
        }
        return variables;
    }

    Json list_calls(int thread) {
        Json frames = Json::array();
        const Json calls = session_->stop().contains("thread")
                               ? ask({{"thread", thread}}, "describe")["calls"]
                               : Json();
        for (const Json& call : calls) {
            frames.push_back({{"id", new_handle({{"thread", thread}, {"level", frames.size()}})},
                              {"name", call["function"]},
                              {"source", {{"path", call["file"]}}},
                              {"line", call["line"]},
                              {"column", 1}});
        }
        return frames;
    }

    Json list_threads() {
        if (!session_ || !session_->is_running() || !session_->stop().contains("thread")) {
            return Json::array({{{"id", 1}, {"name", "host"}}});
        }
        Json threads = Json::array();
        for (const Json& thread : ask({}, "threads")) {
            threads.push_back({{"id", threads.size() + 1}, {"name", thread["full_name"]}});
        }
        return threads;
    }

    // Each such request replaces all earlier points of its group.
    Json replace_points(const std::string& group, const Json& wanted,
                        const std::function<Json(const Json&)>& add) {
        for (const int number : std::exchange(groups_[group], {})) {
            if (session_->points().contains(number)) {
                session_->remove(number);
            }
        }
        Json points = Json::array();
        for (const Json& one : wanted) {
            try {
                Json point = add(one);
                groups_[group].push_back(point["id"] = point["number"]);
                point["verified"] = true;
                points.push_back(point);
            } catch (const DebugError& error) {
                points.push_back({{"verified", false}, {"message", error.what()}});
            }
        }
        return {{"breakpoints", points}};
    }

    Json set_points(const std::string& command, const Json& arguments) {
        const std::string file =
            command == "setBreakpoints" ? arguments.at("source").at("path") : "";
        return replace_points(
            command + file, arguments.value("breakpoints", Json::array()), [&](const Json& one) {
                const Json condition = one.value("condition", Json());
                return command == "setDataBreakpoints"
                           ? session_->add_watchpoint(one.at("dataId"))
                           : session_->add_breakpoint(file.empty()
                                                          ? one.value("name", "")
                                                          : file + ':' + one.at("line").dump(),
                                                      condition.is_string() ? condition : "");
            });
    }

    // The console also takes the terminal's commands, such as who-wrote.
    Json evaluate(const Json& arguments) {
        const std::string text = arguments.at("expression");
        const Json call = handle_of(arguments, "frameId");
        if (arguments.value("context", "") != "repl" || !is_debug_command(text)) {
            return value_of(call, text);
        }
        if (call.contains("thread")) {
            session_->look_at(call["thread"]);
            session_->level = call["level"];
        }
        captured_.emplace();
        try {
            run_debug_command(*session_, text);
        } catch (const DebugError& error) {
            *captured_ += fmt::format("error: {}", error.what());
        }
        return {{"result", *std::exchange(captured_, {})}, {"variablesReference", 0}};
    }

    void launch(const Json& arguments) {
        if (!arguments.contains("program")) {
            throw DebugError("the configuration needs a \"program\", which is a CUDA file");
        }
        std::filesystem::current_path(arguments.value("cwd", "."));
        auto words = arguments.value("options", std::vector<std::string>());
        words.insert(words.begin(), arguments["program"]);
        if (arguments.contains("exercise")) {
            words.insert(words.begin(), arguments["exercise"]);
        } else {
            words.emplace_back("--");
            std::ranges::copy(arguments.value("args", std::vector<std::string>()),
                              std::back_inserter(words));
        }
        session_.emplace(prepare_(words), [this](std::string_view text) { print(text); });
    }

    Json answer(const std::string& command, const Json& arguments,
                std::function<void()>& afterwards) {
        static const std::map<std::string, std::string> goals{
            {"continue", "anywhere"}, {"next", "next"}, {"stepIn", "step"}, {"stepOut", "finish"}};
        if (command == "initialize") {
            return {{"supportsConfigurationDoneRequest", true},
                    {"supportsConditionalBreakpoints", true},
                    {"supportsFunctionBreakpoints", true},
                    {"supportsDataBreakpoints", true},
                    {"supportsEvaluateForHovers", true}};
        }
        if (command == "threads") {
            return {{"threads", list_threads()}};
        }
        if (command == "launch") {
            launch(arguments);
            afterwards = [this] { send_event("initialized"); };
        } else if (command == "disconnect" || command == "pause" ||
                   command == "setExceptionBreakpoints") {
            return Json::object();
        } else if (!session_) {
            throw DebugError("nothing has been launched");
        } else if (command == "configurationDone") {
            afterwards = [this] { session_->run(); };
        } else if (goals.contains(command)) {
            afterwards = [this, &goal = goals.at(command),
                          thread = arguments.value("threadId", 1) - 1] {
                session_->look_at(thread);
                session_->resume(goal);
            };
            return {{"allThreadsContinued", true}};
        } else if (command.starts_with("set") && command.ends_with("Breakpoints")) {
            return set_points(command, arguments);
        } else if (command == "dataBreakpointInfo") {
            const std::string name = arguments.at("name");
            const bool is_part = arguments.value("variablesReference", 0) != 0;
            const std::string whole =
                is_part ? handle_of(arguments, "variablesReference").value("expression", "") : "";
            const std::string expression =
                whole.empty() || name.starts_with('[') ? whole + name : whole + '.' + name;
            return {{"dataId", expression}, {"description", expression}};
        } else if (command == "stackTrace") {
            return {{"stackFrames", list_calls(arguments.value("threadId", 1) - 1)}};
        } else if (command == "scopes") {
            return {{"scopes", Json::array({{{"name", "Variables"},
                                             {"variablesReference", arguments.at("frameId")},
                                             {"expensive", false}}})}};
        } else if (command == "variables") {
            return {{"variables", list_variables(handle_of(arguments, "variablesReference"))}};
        } else if (command == "evaluate") {
            return evaluate(arguments);
        } else {
            throw DebugError(fmt::format("gpulab has no answer to the request '{}'", command));
        }
        return Json::object();
    }

    const int output_;
    const Prepare prepare_;
    std::optional<DebugSession> session_;
    std::uint64_t sent_ = 0;
    std::optional<std::string> captured_;
    std::vector<Json> handles_;
    std::map<std::string, std::vector<int>> groups_;
};

} // namespace

// The protocol keeps the two streams to itself, so that nothing else can spoil it.
void serve_debug_adapter(const Adapter::Prepare& prepare) {
    Requests requests(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    const Descriptor output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    dup2(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).number(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    Adapter adapter(output.number(), prepare);
    for (Json request = requests.take(); !request.is_null(); request = requests.take()) {
        adapter.serve(request);
        if (request["command"] == "disconnect") {
            return;
        }
    }
}

} // namespace gpulab::host
