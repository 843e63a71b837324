// `gpulab check` with a class's files.
#include "support/wording.h"
#include "workspace.h"

#include <csignal>
#include <thread>

using namespace gpulab::test;
namespace fs = std::filesystem;

TEST_CASE("each file gets its own verdict, row and feedback") {
    const Workspace workspace;
    const std::string right = right_solution(usual_exercise);
    const std::map<std::string, std::pair<std::string, std::string>> files{
        {"a/b.cu", {right, "passed"}},
        {"a_b.cu", {edited(right, "+ 4;", "+ 4 + (n == 77);"), "wrong_answer"}},
        {"c, \"d\".cu", {edited(right, "+ 4;", "+ 4"), "build_error"}},
        {"exits.cu", {starting_with(right, "if (p.n == 2) exit(0);"), "crash"}},
    };
    workspace.write("hidden.yaml", "seed: 5\nruns: [{lab: pipeline, params: {n: [1, 77]}}]");
    Arguments command{usual_exercise, "--out",       "marks",  "--jobs",    "2",
                      "--cases",      "hidden.yaml", "--json", "marks.json"};
    for (const auto& [name, file] : files) {
        workspace.write(command.emplace_back(name), file.first);
    }
    const Outcome outcome = workspace.check(command);
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 1);

    auto marks = workspace.marks("marks");
    CHECK(marks.size() == files.size());
    for (const auto& [name, file] : files) {
        CHECK(marks[name]["verdict"] == file.second);
        CHECK(marks[name]["total"] == "14");
        CHECK(marks[name]["seed"] == "5");
        CHECK(read_file(workspace / "marks" / marks[name]["feedback"]) ==
              has(name + " on emulator"));
    }
    CHECK(marks["a/b.cu"]["passed"] == "14");
    CHECK(marks["a_b.cu"]["passed"] == "13");
    CHECK(marks["a_b.cu"]["reason"] == has("n=77: C[0]"));
    CHECK(marks["c, \"d\".cu"]["reason"] == has("c, \"d\".cu:27:"));
    CHECK(marks["exits.cu"]["passed"] == "12");
    CHECK(marks["exits.cu"]["reason"] == has("n=2: "));

    const Json wrong = Json::parse(read_file(workspace / "marks.json")).at("files").at(1);
    CHECK(wrong.at("file") == "a_b.cu");
    CHECK(wrong.at("cases").at(13).at("findings").at(0).at("found") == -71);

    const std::string csv = read_file(workspace / "marks/results.csv");
    CHECK(workspace.check(command).err == has(wording::folder_is_taken));
    CHECK(read_file(workspace / "marks/results.csv") == csv);
}

TEST_CASE("a mistyped expectation costs the class nothing") {
    const Workspace workspace;
    workspace.write("right.cu", right_solution(usual_exercise));
    workspace.write("hidden.yaml", "runs: [{lab: pipeline, params: {n: 1}, expect: {first: 5}}]");
    const Outcome outcome =
        workspace.check({usual_exercise, "right.cu", "--cases", "hidden.yaml", "--out", "marks"});
    CHECK(outcome.exit_code == 2);
    CHECK(outcome.err == has("pipeline/three_kernels[n=1]"));
    CHECK(!std::filesystem::exists(workspace / "marks"));
}

TEST_CASE("resuming keeps the seed, and judges only what is new, changed or unjudged") {
    const Workspace workspace;
    // Each run of solve leaves a trace.
    const std::string right =
        starting_with(right_solution(usual_exercise), "fclose(fopen(__FILE__ \".ran\", \"w\"));");
    const auto has_run = [&](const std::string& file) {
        return fs::remove(workspace / (file + ".ran"));
    };
    workspace.write("=a.cu", right);
    workspace.write("b.cu", edited(right, "const unsigned blocks", "for (;;) sleep(1); int blocks")
                                .insert(0, "#include <unistd.h>\n"));
    const Arguments command{usual_exercise, "=a.cu", "b.cu",  "--set",
                            "n=5",          "--out", "marks", "--resume"};

    CHECK(workspace.check(command, {"CXX=false"}).exit_code == 3);
    CsvRow unjudged = workspace.marks("marks")["b.cu"];
    CHECK(unjudged["verdict"] == "machine_fault");
    CHECK(unjudged["passed"].empty());

    Arguments whole{gpulab_program(), "check", "--device", "emulator"};
    whole.insert(whole.end(), command.begin(), command.end());
    Process marking(whole, workspace.surroundings());
    for (int tick = 0; tick < 2400 && !has_run("b.cu"); ++tick) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    CHECK(workspace.check(command).err == has("in use by another run"));
    kill(marking.id(), SIGINT);
    const Outcome interrupted = marking.wait();
    CHECK(interrupted.exit_code == 3);
    CHECK(interrupted.out == has("--resume --out marks"));
    CHECK(has_run("=a.cu"));

    workspace.write("b.cu", right);
    CHECK(workspace.check(command).exit_code == 0);
    CHECK_FALSE(has_run("=a.cu"));
    CHECK(has_run("b.cu"));
    // The apostrophe keeps a spreadsheet from taking the name for a formula.
    CHECK(workspace.marks("marks")["'=a.cu"]["seed"] == unjudged["seed"]);

    workspace.write("b.cu", "#error late change");
    CHECK(workspace.check({usual_exercise, "b.cu", "--set", "n=5", "--out", "marks", "--resume"})
              .exit_code == 1);
    auto marks = workspace.marks("marks");
    CHECK(marks["b.cu"]["verdict"] == "build_error");
    CHECK(marks["'=a.cu"]["verdict"] == "passed");

    for (const char* change : {"--seed=1000000", "--timeout=5s"}) {
        Arguments changed = command;
        changed.emplace_back(change);
        CHECK(workspace.check(changed).err == has(wording::cannot_resume));
    }
}

TEST_CASE("marks of format 1 are kept, unless the cases have changed") {
    const Workspace workspace;
    workspace.write("empty.cu", "void solve(const Problem&) {}\n");
    workspace.write("broken.cu", "#error unfinished\n");
    fs::copy(tree_root() / "libexec/gpulab/tests/student_fixtures/format-1-marks",
             workspace / "marks");
    // With no compiler, judging a file again gives a machine fault.
    const auto resume = [&](const std::string& option) {
        return workspace.check({usual_exercise, "empty.cu", option, "--out", "marks", "--resume"},
                               {"CXX=false"});
    };
    CHECK(resume("--set=n=5").exit_code == 1);
    auto marks = workspace.marks("marks");
    CHECK(marks["empty.cu"]["verdict"] == "wrong_answer");
    CHECK(marks["empty.cu"]["seed"] == "7");
    CHECK(read_file(workspace / "marks" / marks["broken.cu"]["feedback"]) ==
          has("#error unfinished"));

    CHECK(resume("--seed=8").exit_code == 2);
    resume("--no-timing");
    marks = workspace.marks("marks");
    CHECK(marks["empty.cu"]["verdict"] == "machine_fault");
    CHECK(marks["broken.cu"]["verdict"] == "build_error");
    CHECK(marks["broken.cu"]["total"] == "1");
}
