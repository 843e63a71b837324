#include "cli/commands.h"
#include "cli/run_options.h"
#include "cli/whole_program.h"
#include "common/names.h"
#include "debug/commands.h"
#include "debug/targets.h"

#include <fmt/format.h>

#include <csignal>

namespace gpulab::host {

namespace {

DebugTarget debug_target(CommandLine line) {
    const std::string checks = line.value("checks").value_or("all");
    if (checks != "all" && checks != "none") {
        throw UsageError(fmt::format("--checks is all or none, not {}", in_quotes(checks)));
    }
    if (!names_exercise(line)) {
        for (const char* option : {"set", "seed", "order", "plugin-path"}) {
            if (line.has(option)) {
                throw UsageError(
                    fmt::format("--{} is for an exercise: gpulab debug LAB/EXERCISE FILE", option));
            }
        }
        return program_target(compiler_words(line, "debug"),
                              std::span(line.operands).last(line.operands_after_dashes),
                              checks == "all");
    }
    const std::vector<std::string> operands = take_definitions(line);
    if (operands.size() != 2) {
        throw UsageError("give an exercise one file: gpulab debug LAB/EXERCISE FILE");
    }
    RunOptions options = read_run_options(line);
    options.sessions.clear();
    options.device = "emulator";
    options.timing = false;
    const auto order = read_count(line, "order", thread_orders);
    return exercise_target(with_exercise(prepare_devices(options), operands[0]), operands[1],
                           order ? std::optional(*order - 1) : std::nullopt, checks == "all");
}

ExitCode debug(const CommandLine& line) {
    // A run may end at any moment, and its socket with it.
    std::signal(SIGPIPE, [](int) {});
    if (!line.has("dap")) {
        debug_in_terminal(debug_target(line), line.values("ex"));
    } else if (line.options.size() == 1 && line.operands.empty()) {
        serve_debug_adapter([](const std::vector<std::string>& words) {
            return debug_target(parse_command_line(debug_command(), words));
        });
    } else {
        throw UsageError("--dap stands alone: the editor says what to debug");
    }
    return ExitCode::passed;
}

} // namespace

Command debug_command() {
    return {"debug",
            "FILE... [NVCC FLAGS] [-- ARGUMENTS], or LAB/EXERCISE FILE",
            "Stop a kernel on the emulator, and look at its threads and variables",
            {{"ex", "COMMAND", "run this command of the debugger first", true},
             {"checks", "all|none", "with none, a kernel runs on past a race"},
             {"set", "PARAM=VALUE", "the exercise's case (default: the first that fails)", true},
             {"seed", "N", "the seed of its inputs (default: a fresh one)"},
             {"order", "1|2|3", "the order of its threads: by index, or one of two shuffled ones"},
             {"dap", "", "serve an editor, with the Debug Adapter Protocol"},
             plugin_path_option()},
            debug,
            true};
}

} // namespace gpulab::host
