// An assignment is refused if a case would cost every student points.
#include "course.h"

using namespace gpulab::test;

TEST_CASE("a hidden case that the lab's own variant cannot pass is refused before any marking") {
    for (const auto& [size, setting, cause] : std::vector<std::array<std::string, 3>>{
             {"3000000", "timeout: 50ms", "timeout"},
             {"40000000", "memory: 256MiB", "memory"},
             {"20000000", "time_per_student: 200ms", "time_per_student"}}) {
        const Course course("points: 10, hidden: [{n: 77}, {n: " + size + "}]");
        course.write("week3.yaml", read_file(course / "week3.yaml") + setting + "\n");
        course.write("class/ann/a.cu", adding());
        for (const Outcome& outcome :
             {course.mark("class"),
              course.gpulab({"autograder", "week3.yaml", "--out", "a.zip"})}) {
            CAPTURE(setting);
            CHECK(outcome.exit_code == 2);
            CHECK(outcome.err == has("week3.yaml:3:"));
            CHECK(outcome.err == has(cause));
        }
        CHECK_FALSE(exists(course / "out/marks.csv"));
        CHECK_FALSE(exists(course / "a.zip"));
    }
}

TEST_CASE("a hidden case on which the variant breaks its own limit is refused") {
    const Workspace workspace;
    workspace.write("mine.cu", "");
    const auto check = [&](const std::string& form) {
        workspace.write("hidden.yaml",
                        "runs: [{lab: probe, variants: [kernel], params: {form: " + form + "}}]");
        return workspace.check({"probe/kernel", "mine.cu", "--cases", "hidden.yaml",
                                "--plugin-path", tree_root() / "libexec/gpulab/tests/sdk_plugins"});
    };
    CHECK(check("matrix").exit_code == 1);
    const Outcome refused = check("cube");
    CHECK(refused.exit_code == 2);
    CHECK(refused.err == has("form=cube"));
}
