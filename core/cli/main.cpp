#include "cli/commands.h"
#include "common/descriptor.h"
#include "common/names.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <cstdio>

namespace gpulab::host {

namespace {

std::string overview(std::span<const Command> commands) {
    std::string text = "gpulab runs, verifies and times CUDA labs, with or without a GPU.\n\n"
                       "Usage: gpulab COMMAND [OPTIONS]\n\nCommands:\n";
    for (const Command& command : commands) {
        if (!command.summary.empty()) {
            text += fmt::format("  {:12}{}\n", command.name, command.summary);
        }
    }
    return text + "\n'gpulab COMMAND --help' lists a command's options, and 'gpulab --version' "
                  "shows the version.\n";
}

ExitCode dispatch(const std::vector<std::string>& words) {
    auto commands = all_commands();
    if (words.empty()) {
        fmt::print(stderr, "{}", overview(commands));
        return ExitCode::usage;
    }
    const std::string& name = words.front();
    if (name == "--help" || name == "-h" || name == "help") {
        fmt::print("{}", words.back() == "--markdown" ? markdown_reference(commands)
                                                      : overview(commands));
        return ExitCode::passed;
    }
    if (name == "--version") {
        fmt::print("gpulab {}\n", GPULAB_VERSION);
        return ExitCode::passed;
    }
    for (const Command& command : commands) {
        if (command.name == name) {
            const auto line = parse_command_line(command, {words.begin() + 1, words.end()});
            if (line.has("help")) {
                fmt::print("{}", help_text(command));
                return ExitCode::passed;
            }
            return command.run(line);
        }
    }
    std::erase_if(commands, [](const Command& command) { return command.summary.empty(); });
    throw UsageError(fmt::format("there is no command {}{}", in_quotes(name),
                                 suggestion(name, names_of(commands))));
}

// Otherwise the next file or pipe to be opened would take the place of a closed one.
void open_standard_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDWR);
        }
    }
}

// Output that was lost leaves no verdict, unless something has failed already.
ExitCode flush_output(ExitCode code) {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) {
        return code;
    }
    std::fprintf(stderr, "gpulab: cannot write the output: %s\n", errno_text().c_str());
    return code == ExitCode::passed ? ExitCode::no_verdict : code;
}

} // namespace

} // namespace gpulab::host

int main(int argc, char** argv) {
    using namespace gpulab::host;
    // A file size limit should be an error that we can name, like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    // If our parent ignores this, so do we, and could not learn how a worker ended.
    std::signal(SIGCHLD, SIG_DFL);
    open_standard_streams();
    try {
        return static_cast<int>(flush_output(dispatch({argv + 1, argv + argc})));
    } catch (const UsageError& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return static_cast<int>(ExitCode::usage);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpulab: %s\n", error.what());
        return static_cast<int>(ExitCode::no_verdict);
    }
}
