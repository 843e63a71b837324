#include "catalog/lab_folder.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/shell.h"
#include "process/tool.h"
#include "worker/devices.h"

#include <cores.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes lab_build_limit{30};

std::string gpus_to_build_for() {
    std::set<std::string> capabilities;
    for (const Device& device : list_devices("cuda").devices) {
        capabilities.insert(fmt::format("{:.1f}", device.capabilities.compute_capability));
    }
    return capabilities.empty() ? "none" : fmt::to_string(fmt::join(capabilities, ";"));
}

std::vector<std::string> configure_command(const fs::path& folder, const fs::path& build,
                                           const fs::path& plugins) {
    const bool has_ninja = find_program("ninja").has_value();
    const auto cmake = find_program("cmake");
    if (!cmake || !(has_ninja || find_program("make"))) {
        throw MachineError("building a lab needs CMake 3.25 or later, and Ninja or make. "
                           "'pip install cmake ninja' gets them");
    }
    return {*cmake,
            has_ninja ? "-GNinja" : "-GUnix Makefiles",
            "-S" + (tree_root() / "share/gpulab/lab-project").string(),
            "-B" + build.string(),
            "--log-level=WARNING",
            "--no-warn-unused-cli",
            "-Dgpulab_DIR=" + (tree_root() / "lib/cmake/gpulab").string(),
            "-DGPULAB_LAB=" + folder.string(),
            "-DGPULAB_GPUS=" + gpus_to_build_for(),
            "-DGPULAB_PLUGIN_OUTPUT_DIR=" + plugins.string()};
}

void run_build_step(std::vector<std::string> command, const fs::path& folder) {
    const ToolRun run = run_tool(std::move(command), lab_build_limit);
    if (run.ending.kind != Ending::Kind::exited) {
        throw MachineError(
            fmt::format("the build of {} did not finish:\n{}", folder.string(), trim(run.output)));
    }
    if (!run.succeeded()) {
        throw UsageError(
            fmt::format("{}\nThe lab in {} does not build.", trim(run.output), folder.string()));
    }
    if (lower_case(run.output).find("warning") != std::string::npos) {
        fmt::print(stderr, "{}", run.output);
    }
}

BuiltLabs build_with_cmake(const fs::path& folder) {
    // CMake takes the first for a list, and Ninja and make cannot name a file with the others.
    if (folder.string().find_first_of(";\"\\|\n") != std::string::npos) {
        throw UsageError(
            fmt::format("CMake cannot build in {}: move the lab to a path with none of "
                        "the characters ; \" \\ |",
                        in_quotes(folder.string())));
    }
    if (!fs::exists(folder / "CMakeLists.txt")) {
        check_lab_name(folder.filename());
    }
    const fs::path build = folder / "build/gpulab";
    const fs::path plugins = folder / "build/plugins";
    const std::vector<std::string> configure = configure_command(folder, build, plugins);
    create_folder(plugins);
    // Several shards may start at once.
    const Descriptor lock(open(plugins.c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock.number(), LOCK_EX);

    // CMake keeps its paths and compilers, so it starts afresh when one of them changes.
    std::string settings = shell_command(configure);
    for (const char* variable : {"CXX", "CXXFLAGS", "CUDACXX", "CUDAHOSTCXX", "CUDAARCHS"}) {
        settings += fmt::format("\n{}={}", variable, environment_variable(variable));
    }
    const fs::path stamp = build / "settings.txt";
    if (!fs::exists(stamp) || read_file(stamp) != settings) {
        fmt::print(stderr, "Building the lab into {}\n", plugins.string());
        fs::remove_all(build);
        run_build_step(configure, folder);
        write_atomically(stamp, settings);
    }
    run_build_step(
        {configure.front(), "--build", build, "--parallel", std::to_string(usable_cores())},
        folder);
    std::istringstream names(read_file(build / "labs.txt"));
    return {plugins, {std::istream_iterator<std::string>(names), {}}};
}

} // namespace

bool is_lab_folder(const fs::path& folder) {
    std::error_code unreadable;
    return fs::exists(folder / "problem.h", unreadable) &&
           fs::is_directory(folder / "variants", unreadable);
}

void check_lab_name(const std::string& name) {
    constexpr std::size_t longest = 64;
    const auto is_allowed = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    };
    if (name.empty() || name.size() > longest ||
        std::isalpha(static_cast<unsigned char>(name.front())) == 0 ||
        !std::ranges::all_of(name, is_allowed)) {
        throw UsageError(fmt::format("{} cannot name a lab: start with a letter, and use at most "
                                     "64 letters, digits, '_' and '-'",
                                     in_quotes(name)));
    }
}

const BuiltLabs& build_lab_folder(const fs::path& folder) {
    // Once for each command, so that a plugin does not change between its cases.
    static std::map<fs::path, BuiltLabs> built;
    const fs::path real = fs::canonical(folder);
    if (!built.contains(real)) {
        built.emplace(real, build_with_cmake(real));
    }
    return built.at(real);
}

} // namespace gpulab::host
