// Whatever a plugin does, it gets a true status and the run goes on.
#include "bench.h"

#include <csignal>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

struct Fault {
    std::string variant;
    std::string status;
    std::string reason;
};

// Runs each faulty variant, with a good case after it.
Finished run_between_good_cases(const Bench& bench, const std::vector<Fault>& faults,
                                const std::string& arguments) {
    std::string session = "runs:\n";
    for (std::size_t i = 0; i < faults.size(); ++i) {
        const std::string& variant = faults[i].variant;
        session +=
            "  - {lab: faulty, variants: [" + variant + "], timeout: " +
            (faults[i].status == "timeout" && variant != "hangs_in_check" ? "300ms" : "60s") +
            "}\n  - {lab: faulty, variants: [good], params: {n: " + std::to_string(i + 1) + "}}\n";
    }
    bench.write("s.yaml", session);
    Finished run = bench.gpulab("run s.yaml " + arguments, "out");
    INFO(run.out, run.err);
    REQUIRE(run.cases().size() == 2 * faults.size());
    for (std::size_t i = 0; i < faults.size(); ++i) {
        INFO(faults[i].variant);
        CHECK(run.cases()[2 * i]["status"] == faults[i].status);
        CHECK(run.cases()[2 * i]["reason"].get<std::string>() == has(faults[i].reason));
        CHECK(run.cases()[2 * i + 1]["status"] == "passed");
    }
    CHECK(bench.logged_processes_are_gone());
    return run;
}

} // namespace

TEST_CASE("each fault gets its status, and the next case passes") {
    const Bench bench;
    const Finished run = run_between_good_cases(
        bench,
        {{"segfault", "crashed", "the variant died of signal 11"},
         {"wrong", "failed", "y[3] is 7"},
         {"silent", "error", "sent no reply"},
         {"garbled", "error", "not JSON"},
         {"unchecked", "error", "made no check"},
         {"throws", "error", "out of ideas"},
         {"exits", "error", "called exit(0)"},
         {"closes_all", "error", "closed the descriptor"},
         {"forks", "passed", ""},
         {"forks_and_crashes", "crashed", "signal 11"},
         {"plan_crashes", "error", "cannot plan the case: the plugin died of signal 11"}},
        "--device emulator");
    CHECK(run.exit_code == 1);
    CHECK(run.cases()[0]["output"] == "last words\n");
    CHECK(run.out == has("| last words"));
    CHECK(run.out == has("run --lab faulty --variant wrong --seed 1 --device emulator"));
}

TEST_CASE("a variant that never ends is killed with all that it started") {
    const Bench bench;
    const Finished run = run_between_good_cases(bench,
                                                {{"hang", "timeout", "within 0.3 s; --timeout"},
                                                 {"spins", "timeout", "the variant"},
                                                 {"ignores_sigterm", "timeout", "the variant"},
                                                 {"floods_for_ever", "timeout", "the variant"},
                                                 {"forks_and_hangs", "timeout", "the variant"}},
                                                "--device emulator");
    CHECK(run.exit_code == 1);
    CHECK(run.results["summary"]["timeout"] == 5);
}

TEST_CASE("waiting for a core does not count towards the timeout") {
    CHECK(Bench().run("--lab faulty --variant shares_a_core --timeout 800ms").exit_code == 0);
}

TEST_CASE("a worker that is killed from outside leaves no result, and --resume runs its case") {
    const Bench bench;
    bench.write_sweep("good", 3);
    const Finished killed =
        bench.gpulab("run s.yaml --device emulator", "out", "export FAULTY_KILLED=2");
    CHECK(killed.exit_code == 3);
    CHECK(killed.cases().size() == 2);
    CHECK(killed.absent() == has("faulty/good[n=2]: a gpulab process died of signal 9"));
    CHECK(killed.out == has("run --resume --out out"));
    const Finished resumed = bench.run("s.yaml --resume");
    CHECK(resumed.exit_code == 0);
    CHECK(resumed.results["summary"]["passed"] == 3);
}

TEST_CASE("closed standard streams upset no worker, and output that is lost gives no verdict") {
    const Bench bench;
    int runs = 0;
    for (const std::string streams : {"<&-", ">&-", "<&- >&-", "<&- >&- 2>&-"}) {
        INFO(streams);
        const Finished run = bench.gpulab("run --lab faulty --variant good --device emulator",
                                          std::to_string(++runs), "exec " + streams);
        CHECK(run.exit_code == 0);
        CHECK(run.results["summary"]["passed"] == 1);
    }
    for (const std::string command : {"list --json", "describe faulty", "--version",
                                      "run --lab faulty --variant good --device emulator"}) {
        INFO(command);
        const Finished full = bench.gpulab(command, "", "exec >/dev/full");
        CHECK(full.exit_code == 3);
        CHECK(full.err == has("No space left on device"));
    }
    CHECK(bench.gpulab("run --lab faulty --variant wrong --device emulator", "", "exec >/dev/full")
              .exit_code == 1);
}

TEST_CASE("verification has its own timeout") {
    const Bench bench;
    CHECK(bench.run("--lab faulty --variant slow_check --set pause_ms=700 --timeout 500ms", "slow")
              .exit_code == 0);
    run_between_good_cases(bench, {{"hangs_in_check", "timeout", "--verify-timeout"}},
                           "--device emulator --verify-timeout 1s");
}

TEST_CASE("a plugin that hangs while planning is waited for once") {
    Bench bench;
    bench.set("GPULAB_LOAD_TIMEOUT=2s");
    bench.write_sweep("plan_hangs", 500);
    const Finished run = bench.run("s.yaml");
    CHECK(run.results["summary"]["error"] == 500);
    CHECK(run.cases()[0]["reason"].get<std::string>() == has("did not finish within 2 s"));
}

TEST_CASE("output is kept with its case, capped and cleaned") {
    const Bench bench;
    const Finished run = run_between_good_cases(
        bench,
        {{"flood", "passed", ""}, {"closes_output", "passed", ""}, {"prints_bytes", "passed", ""}},
        "--device emulator");
    CHECK(run.exit_code == 0);
    const std::string flood = run.cases()[0]["output"];
    CHECK(flood.size() < 66'000);
    CHECK(flood == has(std::to_string(5000 * 1024 - 65536) + " more bytes were dropped"));
    CHECK(run.cases()[1]["output"] == "");
    CHECK(run.cases()[4]["output"] == "caf\uFFFD \uFFFD[2J");
    CHECK(run.cases()[4]["notes"][0] == "\uFFFD");
    CHECK(run.out.find('\x1b') == std::string::npos);
    CHECK(bench.log().front().process == bench.log().back().process);
}

TEST_CASE("broken plugins are named with their causes, and the other labs load") {
    Bench bench;
    bench.set("GPULAB_LOAD_TIMEOUT=2s");
    fs::copy(host_files() / "broken", bench / "plugins");
    const std::string whole = read_file(host_files() / "faulty/faulty.emulator.so");
    bench.write("plugins/truncated.emulator.so", whole.substr(0, 5000));
    bench.write("plugins/text.emulator.so", std::string(100, 'x'));
    bench.write("plugins/first.emulator.so", whole);
    bench.write("plugins/notes.txt", "not a plugin");

    const Finished list = bench.gpulab("list --json --plugin-path plugins");
    CHECK(list.exit_code == 0);
    const Json catalog = Json::parse(list.out);
    std::map<std::string, std::string> reasons;
    for (const Json& plugin : catalog["broken"]) {
        const fs::path file = plugin["path"].get<std::string>();
        CHECK(fs::exists(file));
        reasons[file.filename()] = plugin["reason"];
    }
    CHECK(reasons["truncated.emulator.so"] == has("truncated"));
    CHECK(reasons["text.emulator.so"] == "invalid ELF header");
    CHECK(reasons["missing_symbol.emulator.so"] == "undefined symbol: defined_nowhere");
    CHECK(reasons["other_abi.emulator.so"] == has("ABI version 99"));
    CHECK(reasons["no_entry.emulator.so"] == has("does not export gpulab_plugin_entry"));
    CHECK(reasons["crashes.emulator.so"] == has("while loading, it died of signal 6"));
    CHECK(reasons["hangs.emulator.so"] == has("while loading, it did not finish"));
    CHECK(reasons["babbles.emulator.so"] == has("'variants' not found"));
    CHECK(reasons["faulty.emulator.so"] == has("'faulty' is already provided by"));
    CHECK(reasons["faulty.emulator.so"] == has("plugins/first.emulator.so"));
    CHECK(!reasons.contains("notes.txt"));
    CHECK(catalog["labs"].dump() == has("\"pipeline\""));

    fs::remove(bench / "plugins/hangs.emulator.so");
    const Finished run = bench.run("--lab faulty --variant good --plugin-path plugins");
    CHECK(run.exit_code == 0);
    CHECK(run.err == has("other_abi.emulator.so: it has ABI version 99"));
}

TEST_CASE("a lab with no plugin for the device is skipped, and one with a broken plugin errs") {
    Bench bench;
    bench.pretend_gpus("g");
    const std::string command = "run --lab faulty --variant good --device cuda";
    bench.write("tree/lib/gpulab/plugins/faulty.cuda.so", "");
    const Finished broken = bench.gpulab(command, "broken");
    CHECK(broken.exit_code == 1);
    CHECK(broken.out == has("faulty.cuda.so is broken: file too short"));

    fs::remove(bench / "tree/lib/gpulab/plugins/faulty.cuda.so");
    const Finished absent = bench.gpulab(command, "absent");
    CHECK(absent.exit_code == 3);
    CHECK(absent.cases()[0]["reason"] == "needs faulty.cuda.so, which was not found");
}

TEST_CASE("no process outlives the supervisor, however it ends") {
    for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
        INFO("signal ", signal);
        const Bench bench;
        Process run = bench.start("run --lab faulty --variant forks_and_hangs --device emulator");
        bench.wait_for_log(2);
        kill(run.id(), signal);
        const Outcome outcome = run.wait();
        CHECK(bench.logged_processes_are_gone());
        if (signal != SIGKILL) {
            CHECK(outcome.exit_code == 3);
            CHECK(outcome.out == has("1 of 1 cases have no result"));
            CHECK(outcome.out == has("run --resume --out results/"));
        }
    }
}

GPU_TEST_CASE("an illegal access crashes its case, and the next one gets a new context") {
    SKIP_WITHOUT_GPU();
    const Bench bench;
    run_between_good_cases(bench, {{"illegal_access", "crashed", "illegal memory access"}},
                           "--device cuda --no-timing");
}
