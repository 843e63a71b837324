// Choosing devices, timing on them, several at once, and the sanitizer.
#include "bench.h"

#include <csignal>
#include <set>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::string labels_of(const Finished& run) {
    std::string labels;
    for (const Json& one : run.cases()) {
        labels += one["device"]["label"].get<std::string>().back();
    }
    return labels;
}

std::size_t count_workers(const Bench& bench) {
    std::set<pid_t> processes;
    for (const LogLine& line : bench.log()) {
        processes.insert(line.process);
    }
    return processes.size();
}

} // namespace

TEST_CASE("the emulator stands in only for a GPU that is not there, and says so") {
    Bench bench;
    const std::string run = "run --lab faulty --variant good";
    bench.pretend_gpus("absent");
    const Finished absent = bench.gpulab(run, "absent");
    CHECK(absent.exit_code == 0);
    CHECK(absent.err == has("Using the emulator"));
    CHECK(absent.cases()[0]["device"]["kind"] == "emulator");

    const std::vector<std::array<std::string, 3>> refusals{
        {"absent", " --device cuda", "the driver said no"},
        {"absent", " --device each", "the driver said no"},
        {"failed", "", "the driver said no"},
        {"crash", "", "died of signal 6"},
        {"x", "", "cannot open cuda:0: it has fallen off the bus"},
        {"gg", " --device cuda:2", "this machine has cuda:0 and cuda:1"}};
    for (const auto& [gpus, options, message] : refusals) {
        INFO(gpus, options);
        bench.pretend_gpus(gpus);
        const Finished refused = bench.gpulab(run + options);
        CHECK(refused.exit_code == 3);
        CHECK(refused.out + refused.err == has(message));
    }
    CHECK(bench.log().size() == 1);
    bench.pretend_gpus("failed");
    CHECK(bench.gpulab("devices").exit_code == 3);
}

TEST_CASE("variants run on a GPU only if the tree holds them, built or as sources") {
    Bench bench;
    bench.pretend_gpus("g");
    const std::string run = "run --lab faulty --variant good";
    const auto device_of = [&](const std::string& out) {
        return bench.gpulab(run, out).cases().at(0)["device"]["kind"];
    };
    CHECK(device_of("built") == "cuda");

    // Where a gpulab without CUDA keeps the backend that it has built.
    const fs::path libraries = bench.path() / "tree/lib/gpulab";
    fs::rename(libraries / "libgpulab_cuda.so", bench.path() / "libgpulab_cuda.so");
    bench.set("GPULAB_CUDA_BUILD=" + bench.path().string());
    CHECK(device_of("neither") == "emulator");
    CHECK(bench.gpulab(run + " --device cuda").exit_code == 3);
    bench.write("tree/lib/gpulab/plugins/other.cuda.sources", "");
    CHECK(device_of("sources") == "cuda");
}

TEST_CASE("a timed run stores the ceilings, and flags a result above them") {
    Bench bench;
    bench.pretend_gpus("g");
    const std::string command = "run --lab faulty --variant timed --set 'n=[2, 5]'";
    const Finished run = bench.gpulab(command, "timed");
    CHECK(run.results["devices"][0]["ceilings"]["copy_gbps"] == 4000);
    const Json& modest = run.cases()[0];
    CHECK(modest["time"]["method"] == "events");
    CHECK(modest["time"]["median_ms"] == 1);
    CHECK(modest["metrics"] == Json{{"gb_per_s", 2000}, {"ceiling_share", 0.5}});
    CHECK(modest["warnings"].empty());
    CHECK(run.cases()[1]["warnings"].dump() == has("above the device's copy ceiling"));
    CHECK(run.out == has("1.00 ms  1.00x  2000         50%"));

    const Finished untimed = bench.gpulab(command + " --no-timing", "untimed");
    CHECK(untimed.results["devices"][0]["ceilings"].is_null());
    CHECK(untimed.cases()[0]["time"].is_null());
    CHECK(untimed.cases()[0]["metrics"].empty());
}

TEST_CASE("--baseline turns a slowdown into exit code 1") {
    Bench bench;
    bench.pretend_gpus("g");
    const std::string command = "run --lab faulty --variant timed";
    REQUIRE(bench.gpulab(command, "old").exit_code == 0);
    CHECK(bench.gpulab(command + " --baseline old", "same").exit_code == 0);
    bench.pretend_gpus("s");
    const Finished slower = bench.gpulab(command + " --baseline old", "slower");
    CHECK(slower.exit_code == 1);
    CHECK(slower.out == has("1 regressed"));
    CHECK(slower.cases()[0]["warnings"][0] == "throttled");
    CHECK(bench.gpulab(command + " --baseline old --threshold 30%", "allowed").exit_code == 0);
    CHECK(bench.gpulab("merge slower --baseline old", "merged").exit_code == 1);
}

TEST_CASE("a time that is mostly launching is the mean of fresh processes") {
    Bench bench;
    bench.pretend_gpus("u");
    const std::string command = "run --lab faulty --variant timed --set 'pause_ms=[1, 0]'";
    const Finished run = bench.gpulab(command, "old");
    REQUIRE(run.exit_code == 0);
    const Json& chain = run.cases()[0];
    const Json& samples = chain["time"]["samples_ms"];
    REQUIRE(samples.size() >= 4);
    CHECK(chain["time"]["processes"] == samples.size());
    CHECK(count_workers(bench) == samples.size() + 1);
    CHECK(samples[0] != samples[1]);
    const double ms = chain["time"]["median_ms"];
    CHECK(ms == doctest::Approx(1.05).epsilon(0.006));
    CHECK(chain["metrics"]["gb_per_s"] == doctest::Approx(1000 / ms));
    CHECK(run.cases()[1]["time"]["processes"] == 1);

    // The first process of this run is a slow one if that of the last was fast.
    bench.write("processes", ".");
    CHECK(bench.gpulab(command + " --filter '*pause_ms=1*' --baseline old", "new").exit_code == 0);
}

TEST_CASE("a case that fails in a later process has failed") {
    Bench bench;
    bench.pretend_gpus("g");
    bench.set("FAULTY_WRONG_ONCE_LOG_EXCEEDS=32"); // two lines
    const Finished run = bench.gpulab("run --lab faulty --variant timed --set pause_ms=1", "out");
    CHECK(run.exit_code == 1);
    CHECK(bench.log().size() > 2);
    REQUIRE(run.cases().size() == 1);
    CHECK(run.cases()[0]["status"] == "failed");
    CHECK(run.cases()[0]["time"].is_null());
    CHECK(run.cases()[0]["rerun"].get<std::string>() == has("pause_ms=1"));
}

TEST_CASE("a run that is killed between processes stores no unfinished time, and resumes") {
    Bench bench;
    bench.pretend_gpus("g");
    bench.write_sweep("timed", 2, 20);
    Process first = bench.start("run s.yaml --out out");
    bench.wait_for_log(3);
    kill(first.id(), SIGKILL);
    first.wait();
    const Finished resumed = bench.gpulab("run s.yaml --resume", "out");
    CHECK(resumed.exit_code == 0);
    REQUIRE(resumed.cases().size() == 2);
    for (const Json& one : resumed.cases()) {
        CHECK(one["time"]["processes"] >= 4);
    }
}

TEST_CASE("--device each gives every GPU a verdict, so that a bad or slow one stands out") {
    Bench bench;
    bench.pretend_gpus("gsbxg");
    bench.write_sweep("timed", 2);
    const Finished run = bench.gpulab("run s.yaml --device each", "out");
    CHECK(run.exit_code == 1);
    CHECK(labels_of(run) == "01240124");
    std::string verdicts;
    for (const Json& device : run.results["devices"]) {
        verdicts += device["verdict"].get<std::string>() + ";";
    }
    CHECK(verdicts == "passed;slow;failed;no verdict;passed;");
    CHECK(run.out == has("1.25x the typical time"));
    CHECK(run.cases()[2]["reason"] == "ECC error");
    CHECK(run.absent() == has("cannot open cuda:3"));
    CHECK(count_workers(bench) == 5); // one a GPU that opens, and a second after the broken one
}

TEST_CASE("--device all deals out the cases, and --expect-devices counts the devices") {
    Bench bench;
    bench.write_sweep("good, timed", 4);
    const Finished plain = bench.run("s.yaml", "plain");
    bench.set("GPULAB_EMULATOR_DEVICES=3");
    const Finished spread = bench.gpulab("run s.yaml --device all --expect-devices 3", "all");
    CHECK(spread.exit_code == 0);
    CHECK(spread.answers() == plain.answers());
    CHECK(labels_of(spread) == "00112200");

    const Finished few = bench.gpulab("run s.yaml --device each --expect-devices 4", "few");
    CHECK(few.exit_code == 3);
    CHECK(few.cases().size() == 24);
    CHECK(few.absent() == has("4 devices were expected, and 3 answered"));
}

TEST_CASE("--jobs runs cases side by side, and the results keep the session's order") {
    const Bench bench;
    const Finished run =
        bench.run("--lab faulty --variant good --set 'pause_ms=[900, 0, 1, 2]' --jobs 2");
    CHECK(count_workers(bench) == 2);
    CHECK(run.cases()[0]["id"] == "faulty/good[pause_ms=900]");
    CHECK(run.cases()[3]["id"] == "faulty/good[pause_ms=2]");
}

GPU_TEST_CASE("a timed run on the GPU has ceilings, samples and a share of the ceiling") {
    SKIP_WITHOUT_GPU();
    const Bench bench;
    const Finished run = bench.gpulab("run --lab pipeline --variant fused --set n=2^26", "out");
    INFO(run.out, run.err);
    REQUIRE(run.exit_code == 0);
    CHECK(run.results["devices"][0]["ceilings"]["write_gbps"] > 0);
    CHECK(run.cases()[0]["device"]["uuid"].get<std::string>() == has("-"));
    CHECK(run.cases()[0]["time"]["samples_ms"].size() >= 7);
    CHECK(run.cases()[0]["metrics"]["ceiling_share"] > 0);
}
