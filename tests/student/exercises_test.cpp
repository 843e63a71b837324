// Every exercise of every lab: its right solution passes, and its starter builds and fails.
#include "workspace.h"

#include <set>

using namespace gpulab::test;

namespace {

// LAB/EXERCISE for those labs of this tree that come with solutions.
Arguments solved_exercises() {
    Arguments exercises;
    const Json list = Json::parse(run_gpulab({"list", "--json"}).out);
    for (const Json& lab : list.at("labs")) {
        const std::string name = lab.at("name");
        if (std::filesystem::exists(solutions_folder() / name)) {
            const Json description = Json::parse(run_gpulab({"describe", name, "--json"}).out);
            for (const Json& exercise : description.at("exercises")) {
                exercises.push_back(name + "/" + exercise.at("name").get<std::string>());
            }
        }
    }
    REQUIRE_FALSE(exercises.empty());
    return exercises;
}

void check_every_exercise(const std::string& device) {
    for (const std::string& exercise : solved_exercises()) {
        const Workspace workspace;
        workspace.write("right.cu", right_solution(exercise));
        REQUIRE(workspace.gpulab({"starter", exercise.substr(0, exercise.find('/'))}).exit_code ==
                0);
        const std::string starter = exercise + ".cu";
        // Under AddressSanitizer the largest cases are many times slower.
        const Outcome outcome =
            workspace.gpulab({"check", exercise, "right.cu", starter, "--device", device, "--out",
                              "marks", "--jobs", "2", "--timeout", "10m"});
        INFO(outcome.out, outcome.err);
        auto marks = workspace.marks("marks");
        CHECK(marks["right.cu"]["verdict"] == "passed");
        CHECK(marks["right.cu"]["passed"] == marks["right.cu"]["total"]);
        CHECK(marks[starter]["verdict"] == "wrong_answer");
        CHECK(read_file(workspace / starter).find("gpulab::") == std::string::npos);
    }
}

} // namespace

TEST_CASE("each right solution passes and each starter fails") {
    check_every_exercise("emulator");
}

GPU_TEST_CASE("each right solution passes and each starter fails on a GPU") {
    SKIP_WITHOUT_GPU();
    check_every_exercise("cuda");
}

TEST_CASE("starter writes the handout, prints the next command, and never overwrites") {
    const Workspace workspace;
    workspace.write("pipeline/cooperative.cu", "my work");
    const Outcome outcome = workspace.gpulab({"starter", "Pipeline"});
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("kept  pipeline/cooperative.cu"));
    CHECK(outcome.out == has("check pipeline/three_kernels pipeline/three_kernels.cu"));
    CHECK(read_file(workspace / "pipeline/cooperative.cu") == "my work");
    CHECK(read_file(workspace / "pipeline/README.md") == has("## Exercises"));
    CHECK(read_file(workspace / "pipeline/problem.h") == has("struct Problem"));
    std::set<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(workspace / "pipeline")) {
        names.insert(file.path().filename());
    }
    CHECK((names == std::set<std::string>{".clangd", "README.md", "cooperative.cu", "problem.h",
                                          "three_kernels.cu"}));

    const Outcome unknown = workspace.gpulab({"starter", "pipline"});
    CHECK(unknown.exit_code == 2);
    CHECK(unknown.err == has("'pipeline'"));
}
