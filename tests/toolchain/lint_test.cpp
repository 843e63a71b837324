// scripts/tidy.py must find in a unity build what clang-tidy finds in each of its parts.
#include "support/gpulab.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

fs::path tidy_script() {
    return fs::canonical(tree_root() / "share/gpulab/docs").parent_path() / "scripts/tidy.py";
}

Outcome lint(const std::map<std::string, std::string>& files) {
    const TempDir folder;
    Arguments command{tidy_script(), folder.path()};
    std::map<std::string, std::string> units; // by the files' ending
    for (const auto& [name, text] : files) {
        const fs::path path = folder.write("core/" + name, text);
        if (path.extension() != ".h") {
            command.push_back(path);
            units[path.extension()] += "#include \"" + path.string() + "\"\n";
        }
    }
    Json database = Json::array();
    for (const auto& [ending, text] : units) {
        const std::string unit = folder.write("Unity/all" + ending, text);
        database.push_back(
            {{"file", unit},
             {"command", "c++ -std=c++20 -I" + (folder / "core").string() + " -o x.o -c " + unit}});
    }
    folder.write("compile_commands.json", database.dump());
    return run_program(command);
}

} // namespace

#define SKIP_WITHOUT_LINTER()                                                                      \
    SKIP_UNLESS(fs::exists(tidy_script()) && is_installed("clang-tidy-22"),                        \
                "needs the source tree and clang-tidy-22")

TEST_CASE("lint names the file and line of each fault among joined files") {
    SKIP_WITHOUT_LINTER();
    const Outcome outcome = lint({
        {"a.cpp", "#include \"a.h\"\n"},
        {"a.h", "#pragma once\ninline int* in_header() { return 0; }\n"},
        {"b.cpp", "#include \"a.h\"\nnamespace n { int unused(); }\nusing n::unused;\n"},
        {"c.cpp", "\nint* in_source() { return 0; }\n"},
        {"k.cu", "void other_kernel();\n"},
        {"cuda_runtime.h", "#pragma once\nstruct dim3 { dim3(int); };\n"
                           "extern \"C\" int __cudaPushCallConfiguration(dim3, dim3, long = 0, "
                           "void* = nullptr); // NOLINT\n"},
        {"l.h", "__attribute__((global)) void kernel(int*);\n"},
        {"l.cu", "#include \"l.h\"\n\nvoid launch() { kernel<<<1, 2>>>(0); }\n"},
    });
    CHECK(outcome.exit_code == 1);
    for (const char* place : {"a.h:2:", "b.cpp:3:", "c.cpp:2:", "l.cu:3:"}) {
        CHECK(outcome.out == has(place));
    }
    CHECK_FALSE(outcome.out == has("duplicate include"));
    CHECK_FALSE(outcome.out == has("clang-diagnostic-error"));
}

TEST_CASE("lint passes files that have no fault") {
    SKIP_WITHOUT_LINTER();
    CHECK(lint({{"a.cpp", "#include <cstddef>\n"}, {"b.cpp", "#include <cstddef>\n"}}).exit_code ==
          0);
}
