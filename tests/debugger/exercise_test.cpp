// From a wrong answer to its line, with only what `check` prints.
#include "transcript.h"

#include <regex>

using namespace gpulab::test;

namespace {

struct Failure {
    Json finding;
    std::string debug_command;
};

Failure check_mine(const Workspace& folder, const std::string& exercise, Arguments more) {
    more.insert(more.begin(), {exercise, "mine.cu", "--seed", "1", "--json", "result.json"});
    const Outcome outcome = folder.check(more);
    INFO(outcome.out, outcome.err);
    std::smatch command;
    REQUIRE(std::regex_search(outcome.out, command, std::regex("debug: (.*)")));
    const Json result = Json::parse(read_file(folder / "result.json")).at("files").at(0);
    const Json finding = result.at("cases").at(0).at("findings").at(0);
    for (const std::string line : finding.at("map").at("lines")) {
        CHECK(outcome.out == has(' ' + line + '\n'));
    }
    return {finding, command[1]};
}

std::string block_in_page(const std::string& language) {
    const std::string page = read_file(tree_root() / "share/gpulab/docs/for-students.md");
    const std::size_t start = page.find("```" + language + '\n') + language.size() + 4;
    return page.substr(start, page.find("```", start) - start);
}

} // namespace

TEST_CASE("check names the pattern of a flat output, and -D reaches the compiler") {
    const Workspace folder;
    folder.write("mine.cu", R"(#include "problem.h"
__global__ void add(Problem p) {
    const size_t i = blockIdx.x * 64 + threadIdx.x;
    if (i < p.n && !(SKIPS)) p.c[i] = p.a[(i + SHIFT) % p.n] + p.b[(i + SHIFT) % p.n];
}
void solve(const Problem& p) { add<<<p.n / 64 + 1, 64>>>(p); }
)");
    const auto find = [&](const std::string& skips, const std::string& shift = "0") {
        return check_mine(folder, "vector_add/thread_per_element",
                          {"--set", "n=200", "-DSKIPS=" + skips, "-D", "SHIFT=" + shift});
    };
    const Failure tail = find("i >= 192");
    CHECK(tail.finding.at("pattern") == "partial_tile");
    CHECK(tail.finding.at("map").at("lines").at(3) == "????????");
    check_session(folder, tail.debug_command, {prints("i", "191"), prints("SKIPS", "false")});
    CHECK(find("i == 0").finding.at("pattern") == "edge");
    CHECK(find("i >= 64").finding.at("pattern") == "part");
    CHECK(find("i % 64 == 63").finding.at("pattern") == "periodic");
    CHECK(find("i == 7 || i == 90").finding.at("pattern") == "");
    CHECK(find("false", "1").finding.at("pattern") == "off_by_one");
    CHECK(folder.check({"vector_add/thread_per_element", "mine.cu", "-D", "1x"}).exit_code == 2);
}

TEST_CASE("a swapped index in a transpose leads to the store into shared memory") {
    const Workspace folder;
    folder.write("mine.cu", edited(right_solution("transpose/tiled"), "turned[8 * x + y]",
                                   "turned[8 * y + x]"));
    const Failure failure =
        check_mine(folder, "transpose/tiled", {"--set", "rows=16", "--set", "columns=24"});
    CHECK(failure.finding.at("pattern") == "transposed");
    CHECK(failure.finding.at("map").at("lines").at(0) == "xxxxxxxxxxxxxxxx");
    check_session(
        folder, failure.debug_command,
        {{"who-wrote turned[threadIdx.x]", {"thread 1 of block (0, 0)", "turned[8 * y + x] ="}}});
}

TEST_CASE("a grid that is rounded down in a matmul leads to its last block") {
    const Workspace folder;
    folder.write("mine.cu", edited(right_solution("matmul/tiled"), "(p.n + 7) / 8", "p.n / 8"));
    const Failure failure =
        check_mine(folder, "matmul/tiled", {"--set", "m=3", "--set", "n=19", "--set", "k=9"});
    CHECK(failure.finding.at("pattern") == "partial_tile");
    CHECK(failure.finding.at("map").at("lines") == Json(3, "................???"));
    check_session(folder, failure.debug_command,
                  {prints("column", "15"), prints("gridDim.y", "2")});
    // With no case named, it takes the first that fails.
    check_session(folder, "gpulab debug matmul/tiled mine.cu", {{"run", {"[empty_grid]"}}});
}

TEST_CASE("a wrong test at the edge of a convolution leads to that test") {
    const Workspace folder;
    folder.write("mine.cu", edited(right_solution("convolution/tiled"), "pixels[y][x] = exists ?",
                                   "pixels[y][x] = exists && row > 0 ?"));
    const Failure failure =
        check_mine(folder, "convolution/tiled",
                   {"--set", "rows=16", "--set", "columns=8", "--set", "radius=1"});
    CHECK(failure.finding.at("pattern") == "edge");
    check_session(
        folder, failure.debug_command,
        {prints("pixels[y][x]", "0"), {"who-wrote pixels[y][x]", {"row > 0"}}, prints("row", "0")});
}

TEST_CASE("the students' page shows what check and the debugger really print") {
    const Workspace folder;
    const std::string transcript = block_in_page("gdb");
    folder.write("mine.cu", block_in_page("cuda"));
    const Outcome checked =
        folder.check({"vector_add/thread_per_element", "mine.cu", "--seed", "1"});
    const std::string shown = block_in_page("text");
    CHECK(checked.out == has(shown.substr(0, shown.find("rerun:"))));
    CHECK(checked.out == has(shown.substr(shown.find("gpulab debug"))));
    std::string input;
    const std::regex typed(R"(\(gpulab\) (.*\n))");
    for (auto line = std::sregex_iterator(transcript.begin() + 1, transcript.end(), typed);
         line != std::sregex_iterator(); ++line) {
        input += line->str(1);
    }
    const std::size_t command = shown.find("gpulab debug");
    CHECK(type_with_input(folder, shown.substr(command, shown.find('\n', command) - command), input)
              .out == transcript);
}
