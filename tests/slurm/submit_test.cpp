// What `gpulab submit` does before Slurm has a say, and with answers that one cluster cannot give.
#include "slurm/project.h"
#include "support/wording.h"

#include <cstdlib>

namespace gpulab::test {

namespace {

namespace fs = std::filesystem;

// Stands in for Slurm's commands. Each adds its command line to the file `calls` of the project.
class FakeSlurm {
public:
    explicit FakeSlurm(const std::string& sbatch = "echo 7", const std::string& squeue = "") {
        add("sbatch", sbatch);
        add("squeue", squeue);
        add("scancel", "");
        add("scontrol", "echo $3");
    }
    std::string variable() const {
        return "PATH=" + folder_.path().string() + ":" + std::getenv("PATH");
    }

private:
    void add(const std::string& name, const std::string& body) const {
        const auto file =
            folder_.write(name, "#!/bin/sh\necho " + name + " \"$@\" >>calls\n" + body);
        fs::permissions(file, fs::perms::owner_all);
    }

    TempDir folder_;
};

} // namespace

TEST_CASE("--dry-run prints the scripts, and neither writes nor submits") {
    const FakeSlurm slurm;
    const Project project("[1, 2]", {slurm.variable()});
    const Outcome dry =
        project.submit({"--dry-run", "--shards", "2", "--seed", "5", "--", "-p", "a b"});
    CHECK(dry.exit_code == 0);
    CHECK(dry.out == has("#SBATCH --gres=gpu:1\n"));
    CHECK(dry.out == has(" --seed=5 --device=cuda "));
    CHECK(dry.out == has(" -p 'a b' --array=1-2 "));
    CHECK(dry.out == has(" -p 'a b' --dependency=afterany:JOB1 "));
    CHECK_FALSE(project.holds("calls"));
    CHECK_FALSE(project.holds("results"));
}

TEST_CASE("a job asks for a GPU unless it needs none or the user has asked") {
    const FakeSlurm slurm;
    const auto asks = [&](Arguments arguments, const std::string& variable = "UNRELATED=1") {
        arguments.insert(arguments.begin(), "--dry-run");
        const Outcome dry = Project("[1]", {slurm.variable(), variable}).submit(arguments);
        REQUIRE(dry.exit_code == 0);
        return dry.out == has("#SBATCH --gres=gpu:1");
    };
    CHECK(asks({"--each-node=gpu1"}));
    CHECK(asks({"--", "--gres-flags=enforce-binding"}));
    CHECK_FALSE(asks({"--device=emulator"}));
    CHECK_FALSE(asks({"--", "--gpus=h100:1"}));
    CHECK_FALSE(asks({"--", "-G2"}));
    CHECK_FALSE(asks({}, "SBATCH_GPUS=2"));
}

TEST_CASE("the merge job asks for a GPU only if memory or CPUs are given by the GPU") {
    const FakeSlurm slurm;
    const auto merge_script = [&](const std::string& option,
                                  const std::string& variable = "UNRELATED=1") {
        const Outcome dry =
            Project("[1]", {slurm.variable(), variable}).submit({"--dry-run", "--", option});
        return dry.out.substr(dry.out.find("--job-name=gpulab-merge"));
    };
    CHECK(merge_script("--mem-per-gpu=8G") == has("#SBATCH --gres=gpu:1"));
    CHECK(merge_script("--cpus-per-gpu=4") == has("#SBATCH --gres=gpu:1"));
    CHECK(merge_script("--mem=8G", "SBATCH_CPUS_PER_GPU=4") == has("#SBATCH --gres=gpu:1"));
    CHECK_FALSE(merge_script("--mem=8G") == has("--gres"));
}

TEST_CASE("mistakes exit 2 before anything is submitted") {
    const FakeSlurm slurm;
    const Project project("[1]", {slurm.variable()});
    const std::vector<std::pair<Arguments, std::string>> mistakes{
        {{"--set", "m=1"}, "no parameter 'm'"},
        {{"--shards", "0"}, "--shards must be"},
        {{"--shards", "2", "--each-node", "gpu1"}, "takes no --shards"},
        {{"--each-node", "../up"}, "a list of nodes"},
        {{"--shard", "1/2"}, "--shard"},
        {{"--device", "cdua"}, "did you mean 'cuda'"},
        {{"--deadline", "soon"}, "--deadline must be"},
        {{"--baseline", "nowhere"}, "nowhere"},
        {{"--", "-a1-3"}, "--shards N makes the array"},
        {{"--", "--wait"}, "before the '--'"},
        {{"--each-node", "gpu1", "--", "--nodelist=gpu2"}, "--each-node names the nodes"},
    };
    for (const auto& mistake : mistakes) {
        const Outcome outcome = project.submit(mistake.first);
        CHECK(outcome.err == has(mistake.second));
        CHECK(outcome.exit_code == 2);
    }
    CHECK_FALSE(project.read("calls") == has("sbatch"));
    CHECK_FALSE(project.holds("results"));
}

TEST_CASE("submit leaves earlier work alone") {
    const FakeSlurm slurm;
    const Project project("[1, 2]", {slurm.variable()});
    const auto refusal = [&](Arguments arguments) {
        arguments.emplace_back("--device=emulator");
        const Outcome outcome = project.submit(arguments);
        CHECK(outcome.exit_code == 2);
        return outcome.err;
    };
    REQUIRE(project.start("run", {"--device=emulator", "--out=plain"}).wait().exit_code == 0);
    CHECK(refusal({"--out=plain"}) == has(wording::folder_is_taken));
    CHECK(refusal({"--out=plain", "--resume"}) == has(wording::folder_is_taken));

    REQUIRE(project.submit({"--device=emulator", "--out=out", "--shards=2"}).exit_code == 0);
    CHECK(refusal({"--out=out", "--shards=2"}) == has("add --resume"));
    const Arguments second{"--device=emulator", "--shard=2/2", "--out=out/shards/2"};
    REQUIRE(project.start("run", second).wait().exit_code == 0);
    CHECK(refusal({"--out=out", "--resume", "--shards=2", "--seed=2"}) == has("changed"));
    CHECK(refusal({"--out=out", "--resume", "--shards=3"}) == has("holds shard 2/2"));
    CHECK(refusal({"--out=out", "--resume"}) == has("leaves out"));
}

TEST_CASE("every later command goes to the cluster that took the array") {
    const FakeSlurm slurm("echo Welcome; echo '7;far'");
    const Project project("[1]", {slurm.variable()});
    CHECK(project.submit({"--wait", "--", "--clusters=near,far"}).exit_code == 3);
    const std::string calls = project.read("calls");
    CHECK(calls == has("--clusters=near,far --clusters=far --dependency=afterany:7 "));
    CHECK(calls == has("--clusters=far\nscancel --quiet --state=PENDING --clusters=far 7\n"));
}

TEST_CASE("the array is cancelled if the merge job is refused") {
    const FakeSlurm slurm("case $* in *afterany*) exit 1;; esac; echo 7");
    const Project project("[1]", {slurm.variable()});
    CHECK(project.submit({}).exit_code == 3);
    CHECK(project.read("calls") == has("scancel --quiet 7\n"));
}

TEST_CASE("--wait outlasts a controller that fails to answer") {
    // The job runs only during the second question.
    const FakeSlurm slurm("echo 7", "[ -e asked ] || { touch asked; exit 1; }\n"
                                    "SLURM_ARRAY_TASK_ID=1 sh out/slurm/shard.sh >log");
    const Project project("[1]", {slurm.variable()});
    const Outcome outcome = project.submit({"--device=emulator", "--out=out", "--wait"});
    CHECK(outcome.out == has("1 passed"));
    CHECK(outcome.exit_code == 0);
}

TEST_CASE("--rerun-failed submits only the failures") {
    const FakeSlurm slurm("echo 7", "SLURM_ARRAY_TASK_ID=1 sh out/slurm/shard.sh >log; true");
    const Project project("[1, 13]", {slurm.variable()});
    REQUIRE(project.start("run", {"--device=emulator", "--out=plain"}).wait().exit_code == 1);
    const Arguments rerun{"--device=emulator", "--rerun-failed=plain", "--baseline=plain",
                          "--out=out", "--wait"};
    const Outcome outcome = project.submit(rerun);
    CHECK(outcome.exit_code == 1);
    CHECK_FALSE(outcome.out == has("regressed")); // the case that was left out is not missing
    CHECK(project.results().at("cases").size() == 1);
}

TEST_CASE("without Slurm, submit exits 3 and says so") {
    const TempDir empty;
    const Outcome outcome = Project("[1]", {"PATH=" + empty.path().string()}).submit({});
    CHECK(outcome.exit_code == 3);
    CHECK(outcome.err == has("cannot start sbatch"));
}

} // namespace gpulab::test
