// `run --sanitize` on a GPU, with a script that plays back real reports of compute-sanitizer.
#include "bench.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

// Runs the worker, and then the shell commands of a test. `ran N` tells whether a case had that n.
constexpr const char* script_start = R"(#!/bin/sh
[ "$1 $3 $5 $6" = "--tool --error-exitcode --xml --save" ] || exit 255
code=$4 report=$7 log=$FAULTY_LOG
shift 7
echo "========= COMPUTE-SANITIZER"
: > "$log.$$"
FAULTY_LOG=$log.$$ "$@"
cat "$log.$$" >> "$log"
ran() { grep -q " $1\$" "$log.$$"; }
found() { cp "$1.xml" "$report"; echo "========= as text"; exit "$code"; }
)";

struct SanitizerBench : Bench {
    explicit SanitizerBench(const std::string& commands) {
        pretend_gpus("g");
        fs::copy(host_files() / "fixtures/sanitizer/", path());
        const std::string script =
            script_start + commands + "\necho '========= ERROR SUMMARY: 0 errors'\n";
        fs::permissions(write("cuda/bin/compute-sanitizer", script), fs::perms::owner_all);
        set("PATH=" + (path() / "cuda/bin").string() + ":/usr/bin:/bin");
    }

    Finished sanitize(int cases) const {
        write_sweep("good", cases);
        return gpulab("run s.yaml --device cuda --sanitize memcheck", "out");
    }
};

std::vector<int> lines_of(const Json& finding) {
    std::vector<int> lines;
    for (const Json& place : finding.at("places")) {
        lines.push_back(place.at("line"));
    }
    return lines;
}

} // namespace

TEST_CASE("clean cases share one sanitizer, which leaves nothing in their output") {
    const SanitizerBench bench("");
    const Finished run = bench.sanitize(3);
    CHECK(run.exit_code == 0);
    CHECK(bench.log().front().process == bench.log().back().process);
    CHECK(run.out.find("=====") == std::string::npos);
}

TEST_CASE("each tool's report becomes findings of the case that caused it") {
    const SanitizerBench bench(R"(ran 2 && found overrun; ran 3 && found race
        ran 5 && found wrong_mask; ran 6 && found unwritten; ran 7 && found misaligned
        ran 8 && found warp_race)");
    const Finished run = bench.sanitize(9);
    INFO(run.out, run.err);
    CHECK(run.exit_code == 1);
    CHECK(run.results["summary"]["passed"] == 3);
    CHECK(run.results["summary"]["failed"] == 6);
    const auto finding = [&](int n) { return run.cases()[n - 1].at("findings").at(0); };
    for (const auto& [n, kind, lines] :
         std::vector<std::tuple<int, std::string, std::vector<int>>>{{2, "out_of_bounds", {6}},
                                                                     {3, "race", {10, 11}},
                                                                     {5, "barrier", {20, 110}},
                                                                     {6, "unwritten", {25}},
                                                                     {7, "misaligned", {28}},
                                                                     {8, "race", {15, 16}}}) {
        CHECK(finding(n)["kind"] == kind);
        CHECK(lines_of(finding(n)) == lines);
        CHECK(finding(n)["severity"] == (n == 8 ? "warning" : "error"));
    }
    CHECK(finding(6)["count"] == 2);
    CHECK(run.cases()[6]["findings"].at(1)["kind"] == "api_error");
    CHECK(run.out == has("faults.txt:6: error: Invalid __global__ write of size 4 bytes is out of "
                         "bounds, in thread (0,0,0) of block (0,0,0)\n"
                         "        6 |     data[threadIdx.x + 4] = 1;\n"));
    CHECK(run.cases()[1]["rerun"].get<std::string>() == has("--sanitize memcheck"));
}

TEST_CASE("a finding that needs two cases together is still a failure") {
    const Finished run = SanitizerBench("ran 1 && ran 2 && found overrun").sanitize(2);
    CHECK(run.cases()[1]["status"] == "failed");
    CHECK(run.out == has("did not repeat when the case ran alone"));
}

TEST_CASE("a case that ends its worker keeps its own status, and gains the findings") {
    const SanitizerBench bench("ran 1 && found overrun");
    const Finished run =
        bench.gpulab("run --lab faulty --variant exits --device cuda --sanitize memcheck", "out");
    CHECK(run.cases()[0]["status"] == "error");
    CHECK(run.cases()[0]["findings"].at(0)["kind"] == "out_of_bounds");
}

TEST_CASE("a sanitizer that is missing or does not work gives no verdict on any kernel") {
    const std::string unsupported = "echo '========= Error: Device not supported.'";
    for (const std::string& commands : {unsupported + "; exit $code", unsupported}) {
        const Finished run = SanitizerBench(commands).sanitize(2);
        CHECK(run.exit_code == 3);
        CHECK(run.cases().empty());
        CHECK(run.absent() == has("compute-sanitizer does not work on cuda:0"));
        CHECK(run.absent() == has("Device not supported"));
    }
    const SanitizerBench bench("ran 1 && echo '========= No luck' && exit 255");
    const Finished gave_up = bench.sanitize(2);
    CHECK(gave_up.exit_code == 3);
    CHECK(gave_up.absent() == has("No luck"));

    const std::string no_toolkit = "export PATH=/nowhere CUDA_HOME=/nowhere";
    const std::string command = "run s.yaml --sanitize memcheck --device ";
    const Finished missing = bench.gpulab(command + "cuda", "missing", no_toolkit);
    CHECK(missing.exit_code == 3);
    CHECK(missing.err == has("needs compute-sanitizer"));
    CHECK(bench.gpulab(command + "emulator", "emulated", no_toolkit).exit_code == 0);
}

GPU_TEST_CASE("memcheck finds an overrun that the GPU lets pass") {
    SKIP_WITHOUT_GPU();
    SKIP_UNLESS(is_installed("compute-sanitizer"), "compute-sanitizer is not installed");
    const Bench bench;
    const std::string command = "run --lab faulty --variant good --variant overrun --device cuda ";
    CHECK(bench.gpulab(command + "--no-timing", "plain").exit_code == 0);
    const Finished run = bench.gpulab(command + "--sanitize memcheck", "out");
    INFO(run.out, run.err);
    REQUIRE(run.cases().size() == 2);
    CHECK(run.cases()[0]["status"] == "passed");
    CHECK(run.cases()[1]["status"] == "failed");
    CHECK(run.cases()[1]["reason"].get<std::string>() == has("Invalid __global__ write"));
    CHECK(run.cases()[1]["findings"].at(0)["kind"] == "out_of_bounds");
}
