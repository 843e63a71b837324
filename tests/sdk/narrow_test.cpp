// Checks of 16-bit floats, and data files, through the lab `narrow`.
#include "student/workspace.h"

#include <set>

using namespace gpulab::test;

namespace {

// The plugins are copied alone, so that they can have no file of the lab beside them.
void copy_narrow_plugins(const TempDir& folder) {
    for (const char* name : {"narrow.emulator.so", "narrow.cuda.so"}) {
        std::error_code absent;
        std::filesystem::copy(tree_root() / "libexec/gpulab/tests/sdk_plugins" / name,
                              folder.path(), absent);
    }
}

Run run_narrow(const std::string& params, const std::string& device = "emulator",
               Arguments options = {}) {
    const TempDir plugins;
    copy_narrow_plugins(plugins);
    options.insert(options.end(), {"--plugin-path", plugins.path()});
    return run_session("runs: [{lab: narrow, params: {" + params + "}}]", device, options);
}

void check_narrow_floats(const std::string& device) {
    const Run run = run_narrow("type: [half, bf16], check: [equal, near], "
                               "fault: [none, wrong_item, unwritten_item, not_a_number]",
                               device);
    REQUIRE(run.cases.size() == 16);
    for (const Json& result : run.cases) {
        INFO(result.dump());
        const std::string fault = result.at("params").at("fault");
        REQUIRE(result.at("status") == (fault == "none" ? "passed" : "failed"));
        if (fault == "none") {
            CHECK(std::abs(result.at("values").at("first").get<double>()) <= 3);
            CHECK(result.at("values").at("streams_differ") == true);
            continue;
        }
        const Json& finding = result.at("findings").at(0);
        CHECK(finding.at("index") == 6);
        CHECK(finding.at("found") == (fault == "wrong_item" ? Json(9.5) : Json()));
    }
}

} // namespace

TEST_CASE("checks take half and bf16, and refuse an item that is wrong, unwritten or NaN") {
    check_narrow_floats("emulator");
}

GPU_TEST_CASE("checks take half and bf16 on a GPU") {
    SKIP_WITHOUT_GPU();
    check_narrow_floats("cuda");
}

TEST_CASE("a plugin holds its lab's data, and an error names the file as the lab does") {
    const Run run = run_narrow("table: [good, bad, absent]");
    CHECK(run["narrow/kernel[table=good]"].at("values").at("scale") == 3);
    for (const auto& [table, place] :
         {std::pair{"bad", "data/bad.csv:2"}, {"absent", "data/absent.csv"}}) {
        const Json& result = run[std::string("narrow/kernel[table=") + table + "]"];
        CHECK(result.at("status") == "error");
        CHECK(result.at("reason").get<std::string>() == has(place));
    }
}

TEST_CASE("what a lab needs of every case gates it") {
    for (const auto& [memory, status] : {std::pair{"255", "skipped"}, {"256", "passed"}}) {
        const Run run =
            run_narrow("type: half", "emulator", {"--assume", std::string("memory=") + memory});
        CHECK(run.cases.at(0).at("status") == status);
    }
}

TEST_CASE("a student gets a blank starter where the lab has none, and none of its data") {
    const Workspace workspace;
    copy_narrow_plugins(workspace);
    REQUIRE(workspace.gpulab({"starter", "narrow", "--plugin-path", "."}).exit_code == 0);
    std::set<std::string> names;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(workspace / "narrow")) {
        names.insert(file.filename());
    }
    CHECK(names == std::set<std::string>{".clangd", "kernel.cu", "problem.h"});
}
