#include "process/tool.h"

#include <cstdlib>
#include <sstream>

namespace gpulab::host {

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::optional<std::string> find_program(const std::string& name) {
    if (name.find('/') != std::string::npos) {
        return access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
    }
    std::istringstream folders(environment_variable("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (auto program = find_program(folder.append("/").append(name))) {
            return program;
        }
    }
    return std::nullopt;
}

std::optional<std::string> find_cuda_program(const std::string& name) {
    if (auto program = find_program(name)) {
        return program;
    }
    const std::string home = environment_variable("CUDA_HOME");
    return find_program((home.empty() ? "/usr/local/cuda" : home) + "/bin/" + name);
}

ToolRun run_tool(std::vector<std::string> command, std::chrono::milliseconds limit,
                 Confinement confinement) {
    ChildProcess process(std::move(command), {"LC_ALL=C"}, std::move(confinement));
    try {
        // A tool sends no messages, so this ends only when the tool does.
        while (true) {
            process.receive(limit);
        }
    } catch (const ChildLost& lost) {
        return {lost.ending, process.take_output()};
    }
}

} // namespace gpulab::host
