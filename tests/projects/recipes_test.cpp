// Runs the scripts of configs/ci as their servers would, in a repository with a new lab.
#include "student/workspace.h"

#include <yaml-cpp/yaml.h>

using namespace gpulab::test;

namespace {

YAML::Node recipe(const char* name) {
    return YAML::LoadFile(tree_root() / "share/gpulab/configs/ci" / name);
}

class Repository : public Workspace {
public:
    Repository() {
        gpulab({"new", "kernels"});
        write("kernels/session.yaml", "runs: [{lab: kernels, params: {n: 2^16}}]");
        write(".gitignore", "*\n!/kernels/**\n!/kernels\n/kernels/build\n");
        REQUIRE(job("git init -q && git add . && git commit -qm first").exit_code == 0);
    }

    // Each thread then does its work many times over.
    void commit_slowdown() const {
        const std::string file = "kernels/variants/basic.cu";
        write(file,
              edited(read_file(path() / file), "p.z[i] = p.a * p.x[i] + p.y[i];",
                     "for (int k = 0; k < 40; ++k) atomicExch(p.z + i, p.a * p.x[i] + p.y[i]);"));
        REQUIRE(job("git commit -qam slower").exit_code == 0);
    }

    Outcome job(const std::string& script, Arguments settings = {}) const {
        settings.insert(settings.end(), {"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@b",
                                         "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@b"});
        return run_program({"bash", "-ec", "PATH=$0:$PATH; rm -rf out after\n" + script,
                            gpulab_program().parent_path()},
                           surroundings(settings));
    }
};

void check_gitlab_recipe(const std::string& device) {
    const std::string script =
        edited(recipe("gitlab-gpu.yml")["gpu-regression"]["script"][0].as<std::string>(),
               "--device cuda", "--device " + device);
    const Repository repository;
    int jobs = 0;
    std::string printed;
    INFO(printed);
    const auto exit_code_on = [&](const std::string& branch, const std::string& accept = "") {
        const Outcome outcome =
            repository.job(script, {"CI_COMMIT_BRANCH=" + branch, "CI_DEFAULT_BRANCH=main",
                                    "ACCEPT=" + accept, "CI_JOB_ID=" + std::to_string(++jobs)});
        printed += outcome.out + outcome.err;
        return outcome.exit_code;
    };
    CHECK(exit_code_on("main") == 0);
    repository.commit_slowdown();
    CHECK(exit_code_on("topic") == 1);
    CHECK(read_file(repository / "out/summary.md") == has("kernels/basic"));
    CHECK(read_file(repository / "out/junit.xml") == has("<failure"));
    CHECK(exit_code_on("main") == 1);
    CHECK(exit_code_on("main", "yes") == 0);
    CHECK(exit_code_on("main") == 0);
    CHECK(Json::parse(read_file(repository / "out/history.json")).at("runs").size() == 4);
}

} // namespace

TEST_CASE("the recipe for a machine with no GPU fails a pull request that slows a kernel" *
          doctest::skip(is_sanitized)) {
    const auto script =
        recipe("github-no-gpu.yml")["jobs"]["emulator"]["steps"][2]["run"].as<std::string>();
    const Repository repository;
    repository.commit_slowdown();
    const TempDir runner;
    const Outcome outcome =
        repository.job(script, {"BASE=HEAD~", "RUNNER_TEMP=" + runner.path().string(),
                                "GITHUB_STEP_SUMMARY=" + (runner / "summary").string()});
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit_code == 1);
    CHECK(read_file(runner / "summary") == has("kernels/basic"));
    CHECK(Json::parse(read_file(repository / "after/results.json"))["summary"]["passed"] == 1);
}

TEST_CASE("the recipe for a GPU keeps its baseline and history, with the emulator in its place" *
          doctest::skip(is_sanitized)) {
    check_gitlab_recipe("emulator");
}

GPU_TEST_CASE("the recipe for a GPU keeps its baseline and history") {
    SKIP_WITHOUT_GPU();
    check_gitlab_recipe("cuda");
}
