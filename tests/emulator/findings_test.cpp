// programs/findings has a program for each kind of finding. A comment such as "// error: race"
// marks each line that must be named, and nothing else may be found.
#include "programs.h"

#include <regex>
#include <set>
#include <sstream>

using namespace gpulab::test;

namespace {

// Each is "LINE SEVERITY: KIND".
std::set<std::string> expected_in(const std::string& source) {
    std::set<std::string> expected;
    std::istringstream lines(source);
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (std::smatch mark;
            std::regex_search(line, mark, std::regex("// ((error|warning): .*)"))) {
            expected.insert(std::to_string(number) + ' ' + mark.str(1));
        }
    }
    return expected;
}

void check_program(const std::string& kind) {
    const std::filesystem::path file = beside_tests("emulator_programs/findings/" + kind + ".cu");
    const std::string source = read_file(file);
    CHECK(source == has(": " + kind + '\n'));
    const TempDir folder;
    const Outcome built =
        compile(folder, {file, "-arch=sm_90a", "--no-nvcc-check", "-o", "program"});
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    const Checked run = run_checked({folder / "program"});
    INFO(run.err);
    std::set<std::string> found;
    for (const Json& finding : run.findings) {
        CHECK(finding["advice"] != "");
        found.insert(finding["places"].at(0)["line"].dump() + ' ' +
                     finding["severity"].get<std::string>() + ": " +
                     finding["kind"].get<std::string>());
    }
    CHECK(Json(found) == Json(expected_in(source)));
    CHECK((run.exit_code != 0) == (source == has("// error: ")));

    REQUIRE(run_program({"strip", "program"}, {folder.path()}).exit_code == 0);
    const Checked stripped = run_checked({folder / "program"});
    CHECK(stripped.exit_code == run.exit_code);
    CHECK(stripped.findings.at(0)["kind"] == run.findings.at(0)["kind"]);
}

} // namespace

TEST_CASE("each kind of finding in the manual is drawn by its program, at the marked line") {
    const std::string page = read_file(tree_root() / "share/gpulab/docs/findings.md");
    const std::string manual = page.substr(0, page.find("## Findings about the run"));
    const std::regex entry(R"(\n(?:### |\| `)(\w+))");
    int kinds = 0;
    for (auto found = std::sregex_iterator(manual.begin(), manual.end(), entry);
         found != std::sregex_iterator(); ++found) {
        const std::string kind = found->str(1);
        // AddressSanitizer reports a crash itself.
        if (!is_sanitized || kind != "host_crash") {
            CAPTURE(kind);
            check_program(kind);
            ++kinds;
        }
    }
    CHECK(kinds > 40);
}
