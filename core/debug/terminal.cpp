#include "debug/commands.h"

#include <editline/readline.h>
#include <fmt/format.h>

#include <csignal>
#include <iostream>

namespace gpulab::host {

namespace {

constexpr const char* debug_prompt = "(gpulab) ";

volatile std::sig_atomic_t has_interrupt = 0;

// As in gdb, an empty line repeats the one before, and Ctrl-C drops what has been typed.
std::optional<std::string> read_typed_line(const std::string& last) {
    has_interrupt = 0;
    const std::unique_ptr<char, decltype(&std::free)> line(readline(debug_prompt), std::free);
    if (line == nullptr) {
        fmt::print("\n");
        return has_interrupt != 0 ? std::optional<std::string>("") : std::nullopt;
    }
    if (*line != '\0') {
        add_history(line.get());
    }
    return *line != '\0' ? line.get() : last;
}

} // namespace

// Commands that were not typed are shown, so that the output reads as a session does.
void debug_in_terminal(const DebugTarget& target, const std::vector<std::string>& first) {
    std::signal(SIGINT, [](int) {
        has_interrupt = 1;
        interrupt_debuggee();
    });
    DebugSession session(target, [](std::string_view text) {
        fmt::print("{}", text);
        std::fflush(stdout);
    });
    const bool is_typed = isatty(STDIN_FILENO) != 0;
    if (is_typed) {
        session.print("Type help for the commands.\n");
    }
    std::string line;
    for (std::size_t count = 0;; ++count) {
        if (count < first.size()) {
            line = first[count];
        } else if (is_typed) {
            line = read_typed_line(count == first.size() ? "" : line).value_or("quit");
        } else if (!std::getline(std::cin, line)) {
            return;
        }
        if (count < first.size() || !is_typed) {
            session.print(debug_prompt + line + '\n');
        }
        try {
            if (!run_debug_command(session, line)) {
                return;
            }
        } catch (const DebugError& error) {
            session.print(fmt::format("error: {}\n", error.what()));
        }
    }
}

} // namespace gpulab::host
