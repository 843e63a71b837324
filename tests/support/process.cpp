#include "support/process.h"

#include <start_process.h>

#include <utility>

namespace gpulab::test {

Process::Process(const Arguments& command, const Surroundings& surroundings) {
    std::filesystem::create_directory(scratch_ / "work");
    // Through a shell, so that a program that is missing gives exit code 127.
    Arguments words{"/bin/sh", "-c", R"(exec "$@" < /dev/null > "$0/out" 2> "$0/err")",
                    scratch_.path()};
    words.insert(words.end(), command.begin(), command.end());
    id_ = start_process(
        {.command = words,
         .settings = surroundings.environment,
         .folder = surroundings.folder.empty() ? scratch_ / "work" : surroundings.folder,
         .is_foreground = true});
}

Process::~Process() {
    if (id_ > 0) {
        kill(id_, SIGKILL);
        waitpid(id_, nullptr, 0);
    }
}

Outcome Process::wait() {
    return {exit_code_in(wait_for_process(std::exchange(id_, 0))), read_file(scratch_ / "out"),
            read_file(scratch_ / "err")};
}

bool is_installed(const std::string& program) {
    return run_program({"sh", "-c", "command -v \"$0\"", program}).exit_code == 0;
}

} // namespace gpulab::test
