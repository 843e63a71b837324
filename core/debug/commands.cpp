#include "debug/commands.h"

#include "common/names.h"
#include "debug/views.h"

#include <fmt/format.h>

#include <charconv>
#include <regex>

namespace gpulab::host {

namespace {

constexpr std::size_t lanes_in_warp = 32;
constexpr std::size_t longest_command = 2000;

// What follows a command's word.
struct Rest {
    DebugSession& session;
    std::string text;
    std::string form; // after a slash

    const std::string& needed(std::string_view example) const {
        return text.empty() ? throw DebugError(fmt::format("more is needed, as in: {}", example))
                            : text;
    }
    int number(int otherwise) const {
        const auto read = std::from_chars(text.data(), text.data() + text.size(), otherwise);
        if (!text.empty() && (read.ec != std::errc() || *read.ptr != '\0' || otherwise < 0)) {
            throw DebugError(fmt::format("a number is needed, not {}", in_quotes(text)));
        }
        return otherwise;
    }
    Json calls() const { return session.ask({{"op", "describe"}})["calls"]; }
};

std::string set_breakpoint(const Rest& rest) {
    std::smatch parts;
    std::regex_match(rest.needed("break 12 if i == 5"), parts,
                     std::regex(R"((.*?)(\s+if\b\s*(.*))?)"));
    if (parts[2].matched && parts[3].length() == 0) {
        throw DebugError("a condition must follow the if");
    }
    const Json place = rest.session.add_breakpoint(parts[1], parts[3]);
    return fmt::format("Breakpoint {} at {}, in {}\n", place.value("number", 0), place_name(place),
                       place.value("function", ""));
}

std::string set_watchpoint(const Rest& rest) {
    const Json point = rest.session.add_watchpoint(rest.needed("watch out[3]"));
    return fmt::format("Watchpoint {}: {} = {}\n", point.value("number", 0), rest.text,
                       point.value("value", ""));
}

std::string delete_points(const Rest& rest) {
    while (rest.text.empty() && !rest.session.points().empty()) {
        rest.session.remove(rest.session.points().begin()->first);
    }
    if (!rest.text.empty()) {
        rest.session.remove(rest.number(0));
    }
    return "";
}

std::string start_run(const Rest& rest) {
    if (!rest.text.empty() && rest.text[0] != '<') {
        throw DebugError("the program's arguments go after -- on gpulab's command line");
    }
    rest.session.run(rest.text.empty() ? "" : std::string(trim(rest.text.substr(1))));
    return "";
}

// A count goes on only while the stops are of the kind that was asked for.
std::string go_on(const Rest& rest, const std::string& goal) {
    const char* const expected = goal == "anywhere" ? "breakpoint" : "step";
    for (int left = rest.number(1); left > 0;
         left = rest.session.stop()["reason"] == expected ? left - 1 : 0) {
        rest.session.resume(goal);
    }
    return "";
}

std::string print_value(const Rest& rest) {
    DebugSession& session = rest.session;
    const std::string& expression = rest.needed("print a[i]");
    if (rest.form.empty() || rest.form == "x") {
        const Json found = session.ask(
            {{"op", "evaluate"}, {"expression", expression}, {"is_hexadecimal", rest.form == "x"}});
        return fmt::format("{} = {}\n", expression, found.value("value", ""));
    }
    if (rest.form != "warp" && rest.form != "block") {
        throw DebugError("print may be followed by /x, /warp or /block");
    }
    const Json threads = session.ask({{"op", "threads"}});
    if (rest.form == "block") {
        return cells_view(session.values_in_block(expression), threads, 0, session.stop()["width"]);
    }
    const Json all = session.ask({{"op", "table"}, {"expression", expression}});
    const std::size_t first = session.stop().value("thread", 0UL) / lanes_in_warp * lanes_in_warp;
    const auto start = all.begin() + static_cast<std::ptrdiff_t>(first);
    return cells_view(Json(start, start + static_cast<std::ptrdiff_t>(
                                              std::min(lanes_in_warp, all.size() - first))),
                      threads, first, session.stop()["width"]);
}

std::string list_variables(DebugSession& session, bool are_arguments) {
    std::string text;
    for (const Json& variable : session.ask({{"op", "variables"}})) {
        if (const std::string name = variable["name"]; variable["is_argument"] == are_arguments) {
            try {
                text += print_value({session, name});
            } catch (const DebugError& error) {
                text += fmt::format("{} = <{}>\n", name, error.what());
            }
        }
    }
    return !text.empty()   ? text
           : are_arguments ? "No arguments.\n"
                           : "No local variable has a value yet.\n";
}

std::string show_information(const Rest& rest) {
    DebugSession& session = rest.session;
    const std::vector<std::string> subjects{"args",  "barriers", "breakpoints",
                                            "lanes", "locals",   "threads"};
    const std::string typed(trim(std::string_view(rest.needed("info locals"))
                                     .substr(rest.text.starts_with("cuda ") ? 5 : 0)));
    const auto found = std::ranges::find_if(
        subjects, [&](const std::string& one) { return one.starts_with(typed); });
    const std::string subject = typed == "b" || typed == "watchpoints" ? "breakpoints"
                                : typed == "warps"                     ? "threads"
                                : found != subjects.end()              ? *found
                                                                       : "";
    if (subject.empty()) {
        throw DebugError(
            fmt::format("there is no info on {}{}", in_quotes(typed), suggestion(typed, subjects)));
    }
    if (subject == "args" || subject == "locals") {
        return list_variables(session, subject == "args");
    }
    if (subject == "breakpoints") {
        std::string text;
        for (const auto& [number, point] : session.points()) {
            text +=
                fmt::format("{}: {} {}{}{}\n", number, point.is_watch ? "watch" : "break",
                            point.where, point.condition.empty() ? "" : " if ", point.condition);
        }
        return text.empty() ? "No breakpoints or watchpoints.\n" : text;
    }
    Json chosen = Json::array();
    for (const Json& thread : session.ask({{"op", "threads"}})) {
        if (subject == "lanes" ? thread.value("index", 0UL) / lanes_in_warp ==
                                     session.stop().value("thread", 0UL) / lanes_in_warp
                               : subject == "threads" || thread["state"] == "at_barrier") {
            chosen.push_back(thread);
        }
    }
    return chosen.empty() ? "No thread of this block waits at a barrier.\n" : threads_view(chosen);
}

std::string call_line(const Json& calls, std::size_t level) {
    return fmt::format("#{} {} at {}\n", level, calls[level].value("function", ""),
                       place_name(calls[level]));
}

std::string list_calls(const Rest& rest) {
    const Json calls = rest.calls();
    std::string text;
    for (std::size_t level = 0; level < calls.size(); ++level) {
        text += call_line(calls, level);
    }
    return calls.empty() ? "The thread is at no line of yours.\n" : text;
}

std::string choose_call(const Rest& rest, std::size_t level) {
    const Json calls = rest.calls();
    if (level >= calls.size()) {
        throw DebugError("there is no such call; backtrace lists them");
    }
    rest.session.level = level;
    return call_line(calls, level) + source_view(calls[level]);
}

std::string list_source(const Rest& rest) {
    const Json calls = rest.calls();
    if (calls.empty()) {
        return list_calls(rest);
    }
    Json place = calls[rest.session.level];
    place["line"] = std::min(rest.number(place["line"]), 1 << 30);
    return source_view(place, 5);
}

std::string choose_thread(const Rest& rest) {
    if (rest.text.find_first_of("0123456789") == std::string::npos && rest.session.is_running() &&
        (rest.text.starts_with("block") || rest.text.starts_with("thread") ||
         rest.text.starts_with("kernel"))) {
        return rest.session.stop().value("name", "no thread is stopped") + '\n';
    }
    const std::regex part(
        R"((block|thread)\s*(?:(\d{1,10})\b|\(\s*(\d{1,10})\s*(?:,\s*(\d{1,10})\s*)?(?:,\s*(\d{1,10})\s*)?\))\s*)");
    Json indices = Json::object();
    std::smatch found;
    for (std::string left = rest.needed("cuda block 2 thread 5"); !left.empty();
         left = found.suffix()) {
        if (!std::regex_search(left, found, part, std::regex_constants::match_continuous)) {
            throw DebugError("name a block, a thread or both, as in: cuda block (1, 2) thread 5");
        }
        Json& index = indices["to_" + found.str(1)] = Json::array();
        for (std::size_t i = 2; i < found.size(); ++i) {
            if (found[i].matched) {
                index.push_back(std::stoull(found[i]));
            }
        }
    }
    rest.session.go_to_thread(indices);
    return "";
}

std::string list_commands(const Rest& rest);

struct DebugCommand {
    std::string name;
    std::string short_name;
    std::string operands;
    std::string help;
    std::string (*run)(const Rest&); // null for quit
};

const std::vector<DebugCommand>& debug_commands() {
    static const std::vector<DebugCommand> commands{
        {"break", "b", "LINE|KERNEL [if TEST]",
         "stop there, in the threads for which the test holds", set_breakpoint},
        {"watch", "", "ELEMENT", "stop when a thread writes it, in global or shared memory",
         set_watchpoint},
        {"delete", "d", "[NUMBER]", "remove that breakpoint or watchpoint, or all", delete_points},
        {"run", "r", "[< FILE]", "start from the beginning, with the file as input", start_run},
        {"continue", "c", "", "go on to the next stop",
         [](const Rest& rest) { return go_on(rest, "anywhere"); }},
        {"next", "n", "", "run this thread to its next line",
         [](const Rest& rest) { return go_on(rest, "next"); }},
        {"step", "s", "", "the same, but go into calls",
         [](const Rest& rest) { return go_on(rest, "step"); }},
        {"finish", "fin", "", "run until this call returns",
         [](const Rest& rest) { return go_on(rest, "finish"); }},
        {"print", "p", "[/x|/warp|/block] VALUE",
         "show it: in hexadecimal, or for many threads as a table", print_value},
        {"whatis", "ptype", "VALUE", "show its type",
         [](const Rest& rest) {
             return rest.session.ask({{"op", "evaluate"}, {"expression", rest.needed("whatis a")}})
                        .value("type", "") +
                    '\n';
         }},
        {"info", "i", "SUBJECT", "list locals, args, lanes, threads, barriers or breakpoints",
         show_information},
        {"backtrace", "bt", "", "list the calls that led here", list_calls},
        {"frame", "f", "NUMBER", "look at the variables of that call",
         [](const Rest& rest) {
             return choose_call(rest, rest.number(static_cast<int>(rest.session.level)));
         }},
        {"up", "", "", "look at the caller",
         [](const Rest& rest) { return choose_call(rest, rest.session.level + rest.number(1)); }},
        {"down", "", "", "and back",
         [](const Rest& rest) { return choose_call(rest, rest.session.level - rest.number(1)); }},
        {"list", "l", "[LINE]", "show the source around here", list_source},
        {"cuda", "", "[block X] [thread Y]", "go to that thread, as it passes this line",
         choose_thread},
        {"who-wrote", "", "ELEMENT", "go back to the store that last wrote it",
         [](const Rest& rest) {
             rest.session.go_to_writer(rest.needed("who-wrote out[37]"));
             return std::string();
         }},
        {"help", "h", "", "show this list", list_commands},
        {"quit", "q", "", "end the debugger", nullptr}};
    return commands;
}

std::string list_commands(const Rest& /*rest*/) {
    std::string text;
    for (const DebugCommand& command : debug_commands()) {
        text += fmt::format("  {:33}{}\n", command.name + ' ' + command.operands, command.help);
    }
    return text;
}

std::string_view first_word(std::string_view line) {
    return line.substr(0, line.find_first_of(" \t/"));
}

// As in gdb, the start of a name will do.
const DebugCommand* find_debug_command(std::string_view word) {
    word = word == "where" ? "backtrace" : word;
    for (const DebugCommand& command : debug_commands()) {
        if (!word.empty() && (word == command.short_name || word == command.name ||
                              (word.size() > 2 && command.name.starts_with(word)))) {
            return &command;
        }
    }
    return nullptr;
}

} // namespace

bool is_debug_command(std::string_view line) {
    const DebugCommand* const command = find_debug_command(first_word(line));
    return command != nullptr && command->name == first_word(line);
}

bool run_debug_command(DebugSession& session, std::string_view line) {
    line = trim(line);
    if (line.empty() || line[0] == '#') {
        return true;
    }
    if (line.size() > longest_command) {
        throw DebugError(fmt::format("a command has at most {} characters", longest_command));
    }
    const std::string_view word = first_word(line);
    const DebugCommand* const command = find_debug_command(word);
    if (command == nullptr) {
        throw DebugError(fmt::format("there is no command {}{}", in_quotes(word),
                                     suggestion(word, names_of(debug_commands()))));
    }
    if (command->run == nullptr) {
        return false;
    }
    Rest rest{session, std::string(trim(line.substr(word.size())))};
    if (command->name == "print" && rest.text.starts_with('/')) {
        rest.form = first_word(std::string_view(rest.text).substr(1));
        rest.text = std::string(trim(std::string_view(rest.text).substr(1 + rest.form.size())));
    }
    const std::uint64_t stops = session.stops();
    const std::string answer = command->run(rest);
    session.print(session.stops() != stops ? stop_view(session.stop()) : answer);
    return true;
}

} // namespace gpulab::host
