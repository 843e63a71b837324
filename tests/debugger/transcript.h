// Drives `gpulab debug` through its standard input.
#pragma once

#include "student/workspace.h"

#include <algorithm>

namespace gpulab::test {

inline std::filesystem::path debugged_file() {
    return tree_root() / "libexec/gpulab/tests/debugger_programs/debugged.cu";
}

// Of that file's line with this comment.
inline int line_number(const std::string& comment) {
    const std::string source = read_file(debugged_file());
    const std::size_t at = source.find("// " + comment + '\n');
    REQUIRE(at != std::string::npos);
    return static_cast<int>(std::ranges::count(source.substr(0, at), '\n')) + 1;
}

inline std::string line_with(const std::string& comment) {
    return "debugged.cu:" + std::to_string(line_number(comment));
}

// `command` is for a shell, in which `gpulab` is the one under test.
inline Outcome type_with_input(const Workspace& folder, const std::string& command,
                               const std::string& input) {
    folder.write("input", input);
    return run_program(
        {"sh", "-c", "PATH=\"$0:$PATH\"; " + command + " < input", tree_root() / "bin"},
        folder.surroundings());
}

// Each command comes with phrases that its answer must have.
struct Exchange {
    std::string command;
    std::vector<std::string> phrases{};
};

inline void check_session(const Workspace& folder, const std::string& command,
                          const std::vector<Exchange>& exchanges) {
    std::string input;
    for (const Exchange& exchange : exchanges) {
        input += exchange.command + '\n';
    }
    const Outcome outcome = type_with_input(folder, command, input);
    INFO(outcome.out, outcome.err);
    REQUIRE(outcome.exit_code == 0);
    std::size_t at = 0;
    for (const auto& [typed, phrases] : exchanges) {
        at = outcome.out.find("(gpulab) " + typed + '\n', at);
        REQUIRE(at != std::string::npos);
        at = outcome.out.find('\n', at) + 1;
        const std::string answer = outcome.out.substr(at, outcome.out.find("(gpulab) ", at) - at);
        CAPTURE(typed);
        CHECK(answer.starts_with("error: ") == (!phrases.empty() && phrases[0] == "error: "));
        for (const std::string& phrase : phrases) {
            CHECK(answer == has(phrase));
        }
    }
}

inline void check_session(const std::vector<Exchange>& exchanges, const std::string& more = "") {
    static const Workspace folder;
    check_session(folder, "gpulab debug '" + debugged_file().string() + "' " + more, exchanges);
}

inline Exchange prints(const std::string& expression, const std::string& value) {
    return {"print " + expression, {expression + " = " + value + '\n'}};
}

} // namespace gpulab::test
