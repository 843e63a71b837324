// The programs of the test data: features, mistakes, and correct code that looks suspicious.
#include "programs.h"

#include <set>
#include <sstream>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::vector<fs::path> programs_in(const char* folder) {
    std::set<fs::path> files(fs::directory_iterator(test_data() / folder), {});
    if (const fs::path modern = test_data() / "modern" / folder; exists(modern)) {
        files.insert(fs::directory_iterator(modern), {});
    }
    std::vector<fs::path> programs;
    for (const fs::path& file : files) {
        if (file.extension() == ".cu") {
            programs.push_back(file);
        }
    }
    CHECK_FALSE(programs.empty());
    return programs;
}

Checked build_and_run(const fs::path& file, Arguments flags = {}) {
    const std::string source = read_file(file);
    if (const std::size_t at = source.find("// nvcc:"); at != std::string::npos) {
        std::istringstream words(source.substr(at + 8, source.find('\n', at) - at - 8));
        flags.insert(flags.end(), std::istream_iterator<std::string>(words), {});
    }
    if (file.parent_path().parent_path().filename() == "modern") {
        flags.emplace_back("-arch=sm_90");
    }
    flags.insert(flags.end(), {file, "--checks=all", "--no-nvcc-check", "-o", "program"});
    const TempDir folder;
    const Outcome built = compile(folder, flags);
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    return run_checked({folder / "program"});
}

void check_all_right(const char* folder) {
    for (const fs::path& file : programs_in(folder)) {
        const Checked run = build_and_run(file);
        INFO(file.string(), "\n", run.err);
        CHECK(run.out == "ok\n");
        CHECK(run.exit_code == 0);
    }
}

} // namespace

TEST_CASE("every feature of the test data works" * doctest::skip(is_sanitized)) {
    SKIP_WITHOUT_DATA();
    check_all_right("features");
}

TEST_CASE("no correct program of the test data draws an error" * doctest::skip(is_sanitized)) {
    SKIP_WITHOUT_DATA();
    check_all_right("correct");
}

TEST_CASE("every mistake of the test data is found at a line that is marked" *
          doctest::skip(is_sanitized)) {
    SKIP_WITHOUT_DATA();
    for (const fs::path& file : programs_in("mistakes")) {
        const Checked run = build_and_run(file);
        INFO(file.string(), "\n", run.err);
        bool is_named = false;
        bool has_error = false;
        for (const Json& finding : run.findings) {
            has_error |= finding["severity"] == "error";
            for (const Json& place : finding["places"]) {
                is_named |= place["text"].get<std::string>() == has("// BUG");
            }
        }
        CHECK(is_named);
        CHECK(run.exit_code == (has_error ? 1 : 0));
    }
}

TEST_CASE("no mended mistake of the test data draws a finding" * doctest::skip(is_sanitized)) {
    SKIP_WITHOUT_DATA();
    for (const fs::path& file : programs_in("mistakes")) {
        CAPTURE(file.string());
        const Checked run = build_and_run(file, {"-DFIXED"});
        CHECK(run.out == "ok\n");
        CHECK(run.err == "");
    }
}
