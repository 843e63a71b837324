// A fault of the machine never becomes a mark, and a fault of the student never hides as one.
#include "workspace.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

// Marks mine.cu on one case, going on with what is in `out`.
CsvRow mark(const Workspace& workspace, const std::string& out, const std::string& setting) {
    const Outcome outcome = workspace.check(
        {usual_exercise, "mine.cu", "--set", "n=5", "--timeout", "1s", "--out", out, "--resume"},
        {setting});
    INFO(outcome.out, outcome.err);
    CsvRow row = workspace.marks(out)["mine.cu"];
    CHECK(outcome.exit_code == (row["verdict"] == "machine_fault" ? 3
                                : row["verdict"] == "passed"      ? 0
                                                                  : 1));
    CHECK(row["passed"].empty() == (row["verdict"] == "machine_fault"));
    return row;
}

} // namespace

TEST_CASE("a linker that fails for the machine's reasons leaves no mark, and is tried again") {
    const Workspace workspace;
    workspace.write("mine.cu", right_solution(usual_exercise));
    // It fails on the student's file only, so that building an empty solve would still work.
    const auto compiler = [&](const std::string& failure) {
        const fs::path script =
            workspace.write("cxx", "#!/bin/sh\nfor word; do case $word in *.o)\n"
                                   "if grep -q task_a \"$word\"; then " +
                                       failure + "; exit 1; fi; esac; done\nexec c++ \"$@\"\n");
        fs::permissions(script, fs::perms::owner_all);
        return "CXX=" + script.string();
    };
    for (const std::string failure :
         {"kill -9 $$", "kill -9 $PPID",
          "echo 'g++-12: fatal error: Killed signal terminated program cc1plus' >&2",
          "echo 'cc1plus: out of memory allocating 65536 bytes' >&2",
          "echo 'mine.cu:9:1: internal compiler error: Bus error' >&2",
          "echo 'mine.cu:36:1: fatal error: error writing to a.s: No space left on device' >&2"}) {
        CAPTURE(failure);
        CHECK(mark(workspace, "marks", compiler(failure))["verdict"] == "machine_fault");
    }
    CHECK(mark(workspace, "marks", "TMPDIR=" + (workspace / "mine.cu").string())["verdict"] ==
          "machine_fault");
    CHECK(mark(workspace, "marks", "CXX=c++")["verdict"] == "passed");
}

TEST_CASE("what a file's own code does is the student's, and a kill from outside is not") {
    const Workspace workspace;
    workspace.write("mine.cu", R"(
        #include <csignal>
        #include <cstdlib>
        #include <stdexcept>
        #include <string>
        #include <unistd.h>
        int misbehave(const std::string& where) {
            const std::string fault = getenv("FAULT");
            if (fault == where + " exits") exit(0);
            if (fault == where + " throws") throw std::runtime_error("no luck");
            if (fault == where + " throws 7") throw 7;
            if (fault == where + " sleeps") sleep(1000);
            if (fault == where + " is killed") raise(SIGKILL);
            return 0;
        }
        int early = misbehave("constructor");
        )" + starting_with(right_solution(usual_exercise), "misbehave(\"solve\");"));
    for (const auto& [fault, verdict, reason] : std::vector<std::array<std::string, 3>>{
             {"constructor exits", "crash", "the constructor of a global object called exit(0)"},
             {"constructor throws", "crash", "signal 6"},
             {"constructor sleeps", "timeout", "constructor"},
             {"solve throws", "crash", "no luck"},
             {"solve throws 7", "crash", "solve threw"},
             {"solve sleeps", "timeout", "solve did not finish within 1 s"},
             {"solve is killed", "machine_fault", "stopped from outside"}}) {
        CAPTURE(fault);
        CsvRow row = mark(workspace, fault, "FAULT=" + fault);
        CHECK(row["verdict"] == verdict);
        CHECK(row["reason"] == has(reason));
    }
    CHECK(read_file(workspace / "constructor throws/feedback/mine.cu.txt") == has("no luck"));
    CHECK(mark(workspace, "solve is killed", "FAULT=none")["verdict"] == "passed");
    CHECK(mark(workspace, "solve throws", "FAULT=none")["verdict"] == "crash");
}
