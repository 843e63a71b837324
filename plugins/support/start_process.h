// The one way in which any part of gpulab starts a process.
#pragma once

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <string>
#include <system_error>
#include <vector>

namespace gpulab {

struct ProcessRequest {
    std::vector<std::string> command;
    std::vector<std::string> settings{};            // each is a NAME=VALUE for its environment
    std::vector<std::pair<int, int>> descriptors{}; // one of ours, and the number that it gets
    std::string program{};                          // if not the command's first word
    std::string folder{};
    // It can then be killed with its children, and Ctrl-C does not reach it.
    bool has_own_group = false;
    // As if a shell had started it, but it ends with the calling thread.
    bool is_foreground = false;
};

// As exec takes them.
inline std::vector<char*> as_c_strings(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

// Returns the status that waitpid gives.
inline int wait_for_process(pid_t id) {
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

// As a shell gives it: 128 + N after signal N.
inline int exit_code_in(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// A program with no slash is looked for in PATH. Throws std::system_error if it cannot start.
inline pid_t start_process(ProcessRequest request) {
    std::vector<std::string>& settings = request.settings;
    std::ranges::reverse(settings); // of two with one name, the later holds
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        settings.emplace_back(*inherited);
    }
    for (auto kept = settings.begin(); kept != settings.end(); ++kept) {
        const std::string name = kept->substr(0, kept->find('=')) + '=';
        settings.erase(
            std::remove_if(kept + 1, settings.end(),
                           [&](const std::string& other) { return other.starts_with(name); }),
            settings.end());
    }
    const std::string& program = request.program.empty() ? request.command[0] : request.program;
    const std::vector<char*> words = as_c_strings(request.command),
                             environment = as_c_strings(settings);
    int ends[2] = {-1, -1};
    const pid_t id = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (id == 0) {
        // All go out of the way first, since a number that one gets may be another's.
        constexpr int beyond = 10;
        const int report = fcntl(ends[1], F_DUPFD_CLOEXEC, beyond);
        for (auto& [ours, its] : request.descriptors) {
            ours = fcntl(ours, F_DUPFD_CLOEXEC, beyond);
        }
        for (const auto& [ours, its] : request.descriptors) {
            dup2(ours, its);
        }
        if (request.has_own_group) {
            setpgid(0, 0);
        }
        if (request.is_foreground) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            std::signal(SIGXFSZ, SIG_DFL);
        }
        if (request.folder.empty() || chdir(request.folder.c_str()) == 0) {
            execvpe(program.c_str(), words.data(), environment.data());
        }
        const int cause = errno;
        _exit(write(report, &cause, sizeof cause) > 0 ? 126 : 127);
    }
    int cause = id < 0 ? errno : 0;
    close(ends[1]);
    while (id > 0 && read(ends[0], &cause, sizeof cause) < 0 && errno == EINTR) {
    }
    close(ends[0]);
    if (cause != 0) {
        if (id > 0) {
            wait_for_process(id);
        }
        throw std::system_error(cause, std::generic_category(), "cannot start " + program);
    }
    return id;
}

} // namespace gpulab
