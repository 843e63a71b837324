// The commands as a user meets them.
#include "bench.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

TEST_CASE("help and version") {
    const Bench bench;
    CHECK(bench.gpulab("--version").out == "gpulab " GPULAB_VERSION "\n");
    const Finished help = bench.gpulab("--help");
    CHECK(help.exit_code == 0);
    CHECK(help.out == has("describe"));
    CHECK(help.out.find("worker") == std::string::npos);
    CHECK(bench.gpulab("run --help").out == has("--shard I/N"));
}

TEST_CASE("docs/commands.md ends with what `gpulab help --markdown` prints") {
    const std::string reference = Bench().gpulab("help --markdown").out;
    CHECK(reference == has("- `--shard I/N`: "));
    CHECK(read_file(tree_root() / "share/gpulab/docs/commands.md").ends_with(reference));
}

TEST_CASE("a bad command line exits 2, names the cause and runs nothing") {
    const Bench bench;
    bench.write("s.yaml", "runs:\n  - lab: faulty\n    params:\n      n: 999999\n");
    const std::string run = "run --lab faulty --variant good --device emulator ";
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"", "Usage: gpulab"},
        {"rnu", "did you mean 'run'?"},
        {"worker 3<&-", "starts its workers itself"},
        {"run", "either session files or --lab"},
        {"run nowhere.yaml --device emulator", "nowhere.yaml"},
        {"run s.yaml --variant good --device emulator", "s.yaml:4:10: "},
        {"run --lab faulty --device gpu0", "--device cannot be 'gpu0'"},
        {"describe fualty", "did you mean 'faulty'?"},
        {"list extra", "takes only options"},
        {"merge a b", "--out DIR"},
        {run + "--stric", "did you mean '--strict'?"},
        {run + "--seed -1", "--seed must be"},
        {run + "--seed 1 --seed 2", "only once"},
        {run + "--timeout soon", "--timeout must be"},
        {run + "--jobs 0", "--jobs must be"},
        {run + "--shard 0/3", "--shard must be"},
        {run + "--assume memory", "CAPABILITY=VALUE"},
        {run + "--assume memroy=1", "did you mean 'memory'?"},
        {run + "--sanitize memchek", "did you mean 'memcheck'?"},
        {run + "--plugin-path nowhere", "nowhere is not a folder"},
        {run + "--baseline nowhere", "cannot read nowhere"},
        {run + "--resume", "needs the --out"},
        {run + "--out --strict", "--out"},
        {run + "--set n=999999", "n is unlucky"},
        {run + "--set 'n=[1, 2]' --in-process", "one case on one device"}};
    for (const auto& [arguments, message] : mistakes) {
        INFO(arguments);
        const Finished finished = bench.gpulab(arguments);
        CHECK(finished.exit_code == 2);
        CHECK(finished.err == has(message));
    }
    CHECK(bench.log().empty());
    CHECK(!fs::exists(bench / "results"));
}

TEST_CASE("list, describe and devices, as text and as JSON") {
    Bench bench;
    bench.pretend_gpus("gg");
    CHECK(bench.gpulab("list").out == has("cuda, emulator  Misbehaves"));
    CHECK(Json::parse(bench.gpulab("list --json").out)["labs"][0]["plugins"].size() == 2);

    CHECK(bench.gpulab("describe FAULTY").out == has("integer, 1 to 1000000"));
    const Json lab = Json::parse(bench.gpulab("describe faulty --json").out);
    CHECK(lab["params"][0]["default"] == 1);
    CHECK(lab["values"][0]["name"] == "answer");

    CHECK(bench.gpulab("devices").out == has("cuda:1  Stand-in"));
    const Json devices = Json::parse(bench.gpulab("devices --json").out)["devices"];
    REQUIRE(devices.size() == 3);
    CHECK(devices[1]["uuid"] == "GPU-1");
    CHECK(devices[2]["capabilities"]["kind"] == "emulator");
}

TEST_CASE("a run shows its answers and writes its files into a new folder") {
    const Bench bench;
    const std::string command = "run --lab faulty --variant artifact --set n=20 --device emulator";
    const Finished run = bench.gpulab(command + " --seed 2");
    CHECK(run.exit_code == 0);
    CHECK(run.out == has("n=20        artifact  passed  answer=42\n"));
    CHECK(run.out == has("    Lanes\n    from  to\n       0  31\n    a note\n"));
    const fs::path out = *fs::directory_iterator(bench / "results");
    for (const char* name : {"junit.xml", "results.csv", "report.html", "journal.jsonl"}) {
        CHECK(fs::exists(out / name));
    }
    const Json results = Json::parse(read_file(out / "results.json"));
    CHECK(results["summary"].size() == 6);
    CHECK(results["environment"]["gpulab"] == GPULAB_VERSION);
    const Json& only = results["cases"][0];
    CHECK(only["params"] == Json{{"n", 20}, {"pause_ms", 0}});
    CHECK(only["time"].is_null());
    CHECK(read_file(out / only["artifacts"]["n"].get<std::string>()) == "20");

    CHECK(bench.gpulab(command).exit_code == 0);
    CHECK(std::distance(fs::directory_iterator(bench / "results"), fs::directory_iterator()) == 2);
}

TEST_CASE("--assume gates a variant before it runs, and --strict then gives no verdict") {
    const Bench bench;
    const std::string pipeline = "--lab pipeline --set n=100 --variant cooperative ";
    const std::string assumed = pipeline + "--assume cooperative_launch=false ";
    const Finished run = bench.run(assumed + "--variant fused", "lenient");
    CHECK(run.exit_code == 0);
    CHECK(run.cases()[0]["status"] == "skipped");
    CHECK(run.cases()[0]["reason"].get<std::string>() == has("needs cooperative launch"));
    CHECK(run.cases()[1]["status"] == "passed");
    CHECK(bench.run(assumed + "--variant fused --strict", "strict").exit_code == 3);

    // Against a baseline, the skip is a regression, though not a failed case.
    REQUIRE(bench.run(pipeline, "before").exit_code == 0);
    CHECK(bench.run(assumed + "--variant fused --baseline before", "after").exit_code == 1);
    CHECK(bench.gpulab("run --rerun-failed after").out == has("It did have regressions"));
    CHECK(bench.gpulab("run --rerun-failed lenient").out.ends_with("nothing to rerun.\n"));
    CHECK(bench.run(assumed, "all-skipped").exit_code == 3);
    CHECK(bench.run(pipeline + "--strict", "plain").exit_code == 0);

    const Finished dry = bench.run(assumed + "--variant fused --dry-run", "dry");
    CHECK(dry.exit_code == 0);
    CHECK(dry.out == has("skip  pipeline/cooperative[n=100]: needs"));
    CHECK(dry.out == has("1 of 2 cases would run"));
    CHECK(!fs::exists(bench / "dry"));
}

TEST_CASE("may_skip satisfies --strict, and a failure outranks a skip") {
    const Bench bench;
    bench.write("good.yaml", "runs: [{lab: faulty, variants: [good]}]");
    const std::string gated = "runs: [{lab: faulty, variants: [timed], requires: {kind: cuda}";
    bench.write("may.yaml", gated + ", may_skip: true}]");
    bench.write("must.yaml", gated + "}, {lab: faulty, variants: [wrong]}]");
    const Finished run = bench.run("good.yaml may.yaml --strict", "may");
    CHECK(run.exit_code == 0);
    CHECK(run.cases().size() == 2);
    CHECK(bench.run("must.yaml --strict", "must").exit_code == 1);
}

TEST_CASE("the rerun command repeats its failure") {
    Bench bench;
    bench.set("FAULTY_WRONG=3");
    bench.write("my $(files)/it's.txt", "");
    bench.write("my $(files)/s.yaml", R"(
seed: 5
runs:
  - lab: faulty
    variants: [good]
    cases:
      - {params: {n: 2}, expect: {answer: 10}}
      - {params: {n: 3, file: it's.txt}}
      - {params: {n: 4}, expect: {answer: 13}}
)");
    const Finished run = bench.run("'my $(files)/s.yaml'");
    CHECK(run.cases()[0]["reason"] == "answer is 9, but the session expects 10");
    CHECK(run.cases()[2]["status"] == "passed");
    for (const std::size_t i : {0U, 1U}) {
        const std::string rerun = run.cases()[i]["rerun"];
        const Finished again =
            bench.gpulab(rerun.substr(rerun.find(" run ")), "again" + std::to_string(i));
        REQUIRE(again.cases().size() == 1);
        CHECK(again.cases()[0]["reason"] == run.cases()[i]["reason"]);
    }
}

TEST_CASE("--in-process runs the case once in gpulab's own process") {
    const Bench bench;
    Process run = bench.start("run --lab faulty --variant good --device emulator --in-process");
    const pid_t id = run.id();
    CHECK(run.wait().exit_code == 0);
    REQUIRE(bench.log().size() == 1);
    CHECK(bench.log()[0].process == id);
}

TEST_CASE("a terminal gets colour and a progress line, and NO_COLOR is honoured") {
    SKIP_UNLESS(is_installed("script"), "script(1) is not installed");
    const auto on_terminal = [](const std::string& no_color) {
        const std::string command = "\"$PROGRAM\" run --lab faulty --variant good --device "
                                    "emulator --set pause_ms=400 --plugin-path \"$PLUGINS\"";
        return run_program({"script", "-qec", command, "/dev/null"},
                           {.environment = {"TERM=xterm", "SHELL=/bin/sh", "NO_COLOR=" + no_color,
                                            "PROGRAM=" + gpulab_program().string(),
                                            "PLUGINS=" + (host_files() / "faulty").string()}})
            .out;
    };
    const std::string coloured = on_terminal("");
    CHECK(coloured == has("\033[32mpassed"));
    CHECK(coloured == has("\r\033[K[0/1] 0:0"));
    const std::string plain = on_terminal("1");
    CHECK(plain == has("1 passed"));
    CHECK(plain.find("\033[32m") == std::string::npos);
}
