// The compiler driver, and the CUDA programs that it builds.
#pragma once

#include "support/gpulab.h"

namespace gpulab::test {

inline std::filesystem::path beside_tests(const std::string& name) {
    return tree_root() / "libexec/gpulab/tests" / name;
}

inline Outcome compile(const TempDir& folder, Arguments arguments,
                       const Arguments& environment = {}) {
    arguments.insert(arguments.begin(), tree_root() / "lib/gpulab/gpulab-emulator-cc");
    return run_program(arguments, {folder.path(), environment});
}

struct Checked : Outcome {
    Json findings = Json::array();
};

// Runs a program that the driver has built.
inline Checked run_checked(const Arguments& command, const std::string& checks = "all") {
    const TempDir folder;
    // An installed tree is not where the program was linked.
    const char* path = std::getenv("LD_LIBRARY_PATH");
    const std::string libraries =
        (tree_root() / "lib/gpulab").string() + (path ? ":" + std::string(path) : "");
    Checked run{run_program(
        command, {.environment = {"LD_LIBRARY_PATH=" + libraries, "GPULAB_CHECKS=" + checks,
                                  "GPULAB_FINDINGS=" + (folder / "findings").string()}})};
    if (exists(folder / "findings")) {
        run.findings = Json::parse(read_file(folder / "findings")).at("findings");
    }
    return run;
}

// Runs an example of the program emulator_NAME, or all of them.
inline Checked run_example(const std::string& name, const Arguments& example = {},
                           const std::string& checks = "all") {
    Arguments command = {beside_tests("emulator_" + name)};
    command.insert(command.end(), example.begin(), example.end());
    return run_checked(command, checks);
}

} // namespace gpulab::test
