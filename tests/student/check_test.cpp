// `gpulab check` with one file, as a student uses it.
#include "workspace.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::string line_after(const std::string& text, const std::string& mark) {
    REQUIRE(text == has(mark));
    const std::size_t start = text.find(mark) + mark.size();
    return text.substr(start, text.find('\n', start) - start);
}

} // namespace

TEST_CASE(
    "the smallest failure comes with a command that repeats it, and each check has a new seed") {
    const Workspace workspace;
    workspace.write("it's mine.cu", edited(right_solution(usual_exercise), "x ? x[t] : t", "t"));
    const Outcome first = workspace.check({usual_exercise, "it's mine.cu"});
    CHECK(first.exit_code == 1);
    CHECK(first.out == has("  passed   n=1\n  failed   input=random,n=1\n"));
    CHECK(first.out == has("wrong answer: 6 of 13 cases passed"));

    const Outcome again =
        run_program({"sh", "-c", line_after(first.out, "rerun: ")}, workspace.surroundings());
    CHECK(again.exit_code == 1);
    CHECK(again.out != has("passed   n=1"));
    CHECK(line_after(again.out, "A is 0") == line_after(first.out, "A is 0"));

    const auto fresh_seed = [&] {
        return line_after(workspace.check({usual_exercise, "it's mine.cu", "--set", "n=1"}).out,
                          "seed ");
    };
    const std::string seed = line_after(first.out, "seed ");
    CHECK((fresh_seed() != seed || fresh_seed() != seed));
}

TEST_CASE("a build is cached until the file or one of its headers changes") {
    const Workspace workspace;
    const fs::path compiler =
        workspace.write("counting-c++", "#!/bin/sh\necho >> calls\nexec c++ \"$@\"");
    fs::permissions(compiler, fs::perms::owner_all);
    const auto check = [&] {
        workspace.write("calls", "");
        return workspace.check({usual_exercise, "work/mine.cu", "--set", "n=3"},
                               {"CXX=" + compiler.string()});
    };
    // As a Windows editor saves it, with a problem.h that the student has spoilt.
    workspace.write("work/mine.cu",
                    "\xEF\xBB\xBF#include \"problem.h\"\r\n#include \"lib/all.cuh\"\r\n");
    workspace.write("work/problem.h", "struct Problem { int n; };");
    workspace.write("work/lib/problem.h", "#error never read");
    workspace.write("work/lib/all.cuh",
                    starting_with(right_solution(usual_exercise), "puts(\"hello\");"));

    const Outcome built = check();
    INFO(built.out, built.err);
    CHECK(built.exit_code == 0);
    CHECK(built.out == has("| hello\n"));
    CHECK(built.out == has("Your problem.h differs from the lab's"));
    CHECK_FALSE(fs::is_empty(workspace / "calls"));

    CHECK(check().exit_code == 0);
    CHECK(fs::is_empty(workspace / "calls"));

    workspace.write("work/lib/all.cuh", "\n\nint broken = missing;");
    const Outcome changed = check();
    CHECK(changed.exit_code == 1);
    CHECK(changed.out == has("work/lib/all.cuh:3:14: error:"));
}

TEST_CASE("a file with no solve is told so") {
    const Workspace workspace;
    workspace.write("mine.cu", "void Solve(const Problem&) {}");
    const Outcome outcome = workspace.check({usual_exercise, "mine.cu"});
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.out == has("mine.cu: error: it does not define void solve(const Problem&)"));
}

TEST_CASE("a broken compiler or cache is the machine's fault") {
    const Workspace workspace;
    workspace.write("mine.cu", right_solution(usual_exercise));
    for (const std::string& setting :
         Arguments{"CXX=no-such-compiler", "CXX=false",
                   "XDG_CACHE_HOME=" + (workspace / "mine.cu").string()}) {
        const Outcome outcome = workspace.check({usual_exercise, "mine.cu"}, {setting});
        CAPTURE(setting);
        CHECK(outcome.exit_code == 3);
    }
}

TEST_CASE("mistakes on check's command line are named before anything is built") {
    const Workspace workspace;
    workspace.write("a.cu", "");
    workspace.write("other.yaml", "runs: [{lab: shuffle}]");
    workspace.write("typo.yaml", "runs: [{lab: pipeline, params: {m: 1}}]");
    const std::vector<std::pair<Arguments, std::string>> mistakes{
        {{usual_exercise}, "gpulab check LAB/EXERCISE FILE"},
        {{"pipeline", "a.cu"}, "three_kernels and cooperative"},
        {{"pipeline/cooperativ", "a.cu"}, "'cooperative'"},
        {{usual_exercise, "a.cu", "b.cu", "."},
         "b.cu: No such file or directory\ncannot read .: it is not"},
        {{usual_exercise, "a.cu", "--set", "n=0"}, "--set n=0"},
        {{usual_exercise, "a.cu", "--resume"}, "--resume needs the --out"},
        {{usual_exercise, "a.cu", "--cases", "other.yaml"},
         "has no case of pipeline/three_kernels"},
        {{usual_exercise, "a.cu", "--cases", "typo.yaml"}, "typo.yaml:1:33"},
        {{usual_exercise, "a.cu", "--cases", "other.yaml", "--set", "n=1"}, "give only one"},
    };
    for (const auto& [arguments, message] : mistakes) {
        const Outcome outcome = workspace.check(arguments);
        CHECK(outcome.exit_code == 2);
        CHECK(outcome.err == has(message));
    }
    CHECK_FALSE(fs::exists(workspace / "cache"));
}

GPU_TEST_CASE("a right solution is timed beside the lab's variants") {
    SKIP_WITHOUT_GPU();
    const Workspace workspace;
    workspace.write("mine.cu", right_solution(usual_exercise));
    const Outcome outcome =
        workspace.gpulab({"check", usual_exercise, "mine.cu", "--device", "cuda"});
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("Counts for input=random,n=400001, from the emulator"));
    const std::string times = outcome.out.substr(outcome.out.find("Times for"));
    CHECK(line_after(times, "  yours") == has("1.00x  wall"));
    CHECK(line_after(times, "  fused") == has("x  events"));
}
