#include "support/gpulab.h"

using namespace gpulab::test;

namespace {

std::filesystem::path probe_folder() {
    return tree_root() / "libexec/gpulab/tests/sdk_plugins";
}

Run run_probe(const std::string& device, const std::filesystem::path& folder = probe_folder()) {
    const TempDir scratch;
    const auto session = scratch.write("probe.yaml", R"(
runs:
  - lab: probe
    variants: [kernel]
    params:
      fault: [wrong_item, dropped_tail, not_a_number, changed_input, stale_scratch, huge_scratch,
              throws, wrong_when_timed, idle_when_timed, no_check, undeclared_value,
              huge_host_memory, none]
  - {lab: probe, variants: [on_the_cpu], params: {fault: [throws, none]}}
  - {lab: probe, variants: [not_built, other_stream]}
)");
    return run_cases({session, "--device", device, "--plugin-path", folder});
}

Run run_forms(const std::string& forms) {
    return run_session(
        "runs: [{lab: probe, variants: [kernel], params: {fault: [none, wrong_item], "
        "form: [" +
            forms + "]}}]",
        "emulator", {"--plugin-path", probe_folder()});
}

void check_case(const Run& run, const std::string& id, const std::string& status,
                const std::string& reason) {
    const Json& result = run["probe/" + id];
    INFO(id);
    CHECK(result.at("status").get<std::string>() == status);
    CHECK(result.at("reason").get<std::string>() == has(reason));
}

void check_verdicts(const Run& run) {
    check_case(run, "kernel[fault=wrong_item]", "failed",
               "y[7] is 15, expected 14 within 0.25 (1 of 100 differ)");
    check_case(run, "kernel[fault=dropped_tail]", "failed", "y[96] was never written");
    check_case(run, "kernel[fault=not_a_number]", "failed", "y[7] is nan");
    check_case(run, "kernel[fault=changed_input]", "failed", "the input x was changed");
    check_case(run, "kernel[fault=stale_scratch]", "failed", "(100 of 100 differ)");
    check_case(run, "kernel[fault=huge_scratch]", "skipped", "needs 1 PiB of device memory");
    check_case(run, "kernel[fault=huge_host_memory]", "skipped", "needs 1 PiB of host memory");
    check_case(run, "kernel[fault=throws]", "error", "out of ideas");
    check_case(run, "kernel[fault=no_check]", "error", "no check");
    check_case(run, "kernel[fault=undeclared_value]", "error", "'lats' is not declared");
    check_case(run, "on_the_cpu[fault=throws]", "error", "the library gave up");
    check_case(run, "not_built", "skipped", "needs libnosuch");
    const auto finding = [&](const std::string& fault) {
        return run["probe/kernel[fault=" + fault + "]"].at("findings").at(0);
    };
    CHECK(finding("wrong_item") == Json::parse(R"json({
        "kind": "wrong_answer", "severity": "error", "places": [], "advice": "", "count": 1,
        "message": "y[7] is 15, expected 14 within 0.25 (1 of 100 differ)",
        "array": "y", "index": 7, "found": 15, "expected": 14, "pattern": "",
        "map": {"cell_rows": 0, "cell_columns": 1, "lines": [
            ".......x........................................................",
            "...................................."]}})json"));
    CHECK(finding("dropped_tail").at("pattern") == "partial_tile");
    CHECK(finding("not_a_number").at("found").is_null());
    CHECK(finding("changed_input").at("kind") == "input_changed");
    for (const std::string variant : {"kernel", "on_the_cpu"}) {
        const Json& result = run["probe/" + variant + "[fault=none]"];
        CHECK(result.at("status") == "passed");
        CHECK(result.at("values").at("last") == 198);
    }
}

} // namespace

TEST_CASE("each fault of a variant or a lab gets its own verdict") {
    check_verdicts(run_probe("emulator"));
}

TEST_CASE("a message names an item by the output's shape, and a finding by its flat index") {
    const Run run = run_forms("matrix, cube");
    check_case(run, "kernel[fault=none,form=matrix]", "passed", "");
    check_case(run, "kernel[fault=wrong_item,form=matrix]", "failed",
               "y[1][3] is 15, expected 14 within 0.25 (1 of 100 differ)");
    check_case(run, "kernel[fault=wrong_item,form=cube]", "failed", "y[0][1][2] is 15");
    const Json& finding = run["probe/kernel[fault=wrong_item,form=matrix]"].at("findings").at(0);
    CHECK(finding.at("array") == "y");
    CHECK(finding.at("index") == 7);
}

TEST_CASE("near takes a vector, and a tolerance that grows with the expected value") {
    const Run run = run_forms("vector, short_vector, relative, both_parts, infinite");
    check_case(run, "kernel[fault=none,form=vector]", "passed", "");
    check_case(run, "kernel[fault=wrong_item,form=vector]", "failed", "expected 14 within 0.25");
    check_case(run, "kernel[fault=none,form=short_vector]", "error",
               "y has 100 items and its reference 3");
    check_case(run, "kernel[fault=none,form=relative]", "passed", "");
    check_case(run, "kernel[fault=wrong_item,form=relative]", "failed", "expected 14 within 0.875");
    check_case(run, "kernel[fault=wrong_item,form=both_parts]", "passed", "");
    check_case(run, "kernel[fault=none,form=infinite]", "failed", "(100 of 100 differ)");
}

TEST_CASE("a peer that does not load is skipped, and its lab still runs") {
    const TempDir copy;
    std::filesystem::copy(probe_folder() / "probe.emulator.so", copy.path());
    copy.write("probe.peers/on_the_cpu.so", "not a library");
    const Run run = run_probe("emulator", copy.path());
    check_case(run, "on_the_cpu[fault=none]", "skipped", "does not load");
    CHECK(run["probe/kernel[fault=none]"].at("status") == "passed");
}

GPU_TEST_CASE("the verdicts are the same on the GPU, where timed runs are checked too") {
    SKIP_WITHOUT_GPU();
    const Run run = run_probe("cuda");
    check_verdicts(run);
    check_case(run, "kernel[fault=wrong_when_timed]", "failed", "last timed run y[7] is 15");
    check_case(run, "kernel[fault=idle_when_timed]", "failed", "y[0] was never written");
    CHECK(run["probe/kernel[fault=none]"].at("time").at("method") == "events");
    CHECK(run["probe/other_stream"].at("time").at("method") == "wall");
}
