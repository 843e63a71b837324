#include "process/libraries.h"

#include "common/errors.h"
#include "process/tool.h"

#include <sstream>

namespace gpulab::host {

std::set<std::filesystem::path> needed_libraries(std::span<const std::filesystem::path> files) {
    std::vector<std::string> command{find_program("ldd").value_or("/usr/bin/ldd")};
    command.insert(command.end(), files.begin(), files.end());
    const ToolRun run = run_tool(command, std::chrono::minutes(1));
    if (!run.succeeded()) {
        throw MachineError("ldd cannot list the libraries that gpulab needs:\n" + run.output);
    }
    std::set<std::filesystem::path> libraries;
    std::istringstream lines(run.output);
    for (std::string line; std::getline(lines, line);) { // "NAME => PATH (ADDRESS)"
        if (const std::size_t arrow = line.find(" => /"); arrow != std::string::npos) {
            const std::filesystem::path path = line.substr(0, line.rfind(" (")).substr(arrow + 4);
            libraries.insert(path.lexically_normal());
        }
    }
    return libraries;
}

} // namespace gpulab::host
