#include "catalog/lab_folder.h"
#include "check/handout.h"
#include "cli/commands.h"
#include "common/shell.h"

#include <fmt/format.h>

#include <cerrno>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

ExitCode write_new_lab(const CommandLine& line) {
    if (line.operands.size() != 1) {
        throw UsageError("new takes the name of the lab: gpulab new NAME");
    }
    const std::string& name = line.operands.front();
    check_lab_name(name);
    if (fs::exists(name) && !(fs::is_directory(name) && fs::is_empty(name))) {
        throw UsageError(fmt::format("./{} exists already; choose another name or folder", name));
    }
    for (const auto& [path, text] : new_lab_files()) {
        if (write_unless_present(fs::path(name) / path, text)) {
            fmt::print("wrote {}/{}\n", name, path);
        }
    }
    fmt::print("\nBuild it and run it:\n  {1} run {0}\n"
               "Try a solution of its exercise:\n"
               "  {1} check {0}/basic {0}/variants/basic.cu --plugin-path {0}\n",
               name, shell_quote(program_invocation_name));
    return ExitCode::passed;
}

} // namespace

Command new_command() {
    return {"new", "NAME", "Write a small, working lab into ./NAME", {}, write_new_lab};
}

} // namespace gpulab::host
