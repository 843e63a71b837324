// The lab's parameters, values and edge sizes, through the program.
#include "spectra.h"

using namespace bisection;
using namespace bisection::test;

namespace {

// A peer skips where its library is absent.
void check_ours_and_peers(const std::string& device, const std::string& more, std::size_t cases) {
    check_passed(run_session(session(ours, more), device), 2 * cases);
    const Run peers = run_session(session("lapack, cusolver", more), device);
    CHECK(peers.cases.size() == 2 * cases);
    for (const Json& result : peers.cases) {
        INFO(result["id"].get<std::string>(), ": ", result["reason"].get<std::string>());
        CHECK((result["status"] == "passed" || result["status"] == "skipped"));
    }
}

void check_parts(const std::string& device) {
    check_ours_and_peers(device,
                         R"(params: {n: 99, matrix: clement, precision: [f64, f32]}, cases: [
      {params: {first: 3, last: 5}, expect: {count: 3, smallest: -94, largest: -90}},
      {params: {first: 99}, expect: {count: 1, smallest: 98}},
      {params: {last: 50}, expect: {count: 50, largest: 0}},
      {params: {above: -1, up_to: 7}, expect: {count: 4, smallest: 0, largest: 6}},
      {params: {above: 95}, expect: {count: 2}},
      {params: {up_to: -1e300}, expect: {count: 0}},
      {params: {above: 0.5, up_to: 1.5}, expect: {count: 0}}])",
                         14);
}

Run run_file(const std::string& rows, const std::string& variants, const std::string& params) {
    const TempDir folder;
    const std::string file = folder.write("t.dat", rows).string();
    return run_session(session(variants, "params: {file: '" + file + "', " + params + "}"));
}

} // namespace

TEST_CASE("edge sizes pass in both precisions") {
    check_ours_and_peers("emulator",
                         "params: {n: [1, 2, 3, 31, 32, 33, 129], precision: [f64, f32]}", 14);
}

TEST_CASE(
    "multisection passes when eigenvalues take turns, and with two blocks to a multiprocessor") {
    check_passed(run_session(session("multisection", "params: {n: [1024, 1025, 1280, 1281]}")), 4);
}

TEST_CASE("a part of the spectrum is chosen by index or by value") {
    check_parts("emulator");
}

TEST_CASE("a range of values leaves out its lower end and keeps its upper end") {
    const Run run = run_file("2 0\n0 0\n1 0\n0 0\n2 0\n3 0\n", ours, "above: 0, up_to: 2");
    check_passed(run, 2);
    for (const Json& result : run.cases) {
        CHECK(result["values"]["count"] == 3);
        CHECK(result["values"]["smallest"].get<double>() == doctest::Approx(1));
    }
}

TEST_CASE("a matrix of zeros has eigenvalues of exactly zero") {
    const Run run = run_file("0 0\n0 0\n0 0\n", ours, "min_abs_interval: 0");
    check_passed(run, 2);
    for (const Json& result : run.cases) {
        CHECK(run.artifact(result, "eigenvalues") == "0\n0\n0\n");
    }
}

TEST_CASE("tolerance and min_abs_interval end the search early, and 0 still ends it") {
    const Run run = run_session(session(ours, R"(params: {n: 21, matrix: clement}, cases: [
      {params: {tolerance: 0.01}}, {params: {min_abs_interval: 0.001}},
      {params: {min_abs_interval: 0}}])"));
    check_passed(run, 6);
    for (const Json& result : run.cases) {
        const double error = std::abs(eigenvalues_of(run, result).at(3) + 14);
        CHECK((error < 1e-13) == (result["params"]["min_abs_interval"] == 0));
        CHECK(error < 0.016);
    }
}

TEST_CASE("the path changes just above max_small_matrix") {
    check_passed(run_session(session("classic", R"(params: {last: 40}, cases: [
      {params: {n: 512}, expect: {path: small}},
      {params: {n: 513}, expect: {path: large}},
      {params: {n: 48, max_small_matrix: 48, max_threads_block_small_matrix: 48},
       expect: {path: small}},
      {params: {n: 49, max_small_matrix: 48, max_threads_block: 1}, expect: {path: large}}])")),
                 4);
}

TEST_CASE("classic skips when its path needs a larger block than the device has") {
    const Run run = run_session(session("classic", "params: {n: [512, 513], last: 1}"), "emulator",
                                {"--assume", "max_threads_per_block=256"});
    check_passed(run, 1);
    CHECK(run["bisection/classic[last=1,n=512]"]["reason"].get<std::string>() == has("512"));
}

TEST_CASE("parameters that contradict each other stop the session") {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"max_threads_block: 300", "power of two"},
        {"max_small_matrix: 600", "(512) is below max_small_matrix (600)"},
        {"first: 2, up_to: 1", "not both"},
        {"n: 5, file: session.yaml", "either 'file' or 'n'"},
        {"first: 5, last: 4", "first (5) is above last (4)"},
        {"n: 4, last: 5", "the matrix has 4 eigenvalues"},
        {"above: 1, up_to: 1", "is not below up_to"},
        {"tolerance: -1", "tolerance"}};
    for (const auto& [params, message] : mistakes) {
        const Run run = run_session(session("classic", "params: {" + params + "}"));
        CHECK(run.exit_code == 2);
        CHECK(run.err == has("session.yaml:2:"));
        CHECK(run.err == has(message));
    }
}

TEST_CASE("what only the file reveals is an error of the case") {
    const auto reason = [](const std::string& rows, const std::string& params) {
        const Json result = run_file(rows, "classic", params).cases.at(0);
        CHECK(result["status"] == "error");
        return result["reason"].get<std::string>();
    };
    CHECK(reason("1 2\n3 0\n", "first: 3") == has("the matrix has 2 eigenvalues"));
    CHECK(reason("1e200 2\n3 0\n", "precision: f32") == has("too large for f32"));
    CHECK(reason("1e-200 0\n", "precision: f32") == has("too small for f32"));
    CHECK(reason("1e308 1e308\n3 0\n", "") == has("too large for f64"));
    CHECK(reason("1 2\nNaN 0\n", "") == has("t.dat:2"));
}

GPU_TEST_CASE("edge sizes pass on the GPU") {
    SKIP_WITHOUT_GPU();
    check_ours_and_peers(
        "cuda", "params: {n: [1, 2, 31, 33, 132, 133, 512, 513, 1025], precision: [f64, f32]}", 18);
    check_parts("cuda");
}

GPU_TEST_CASE("large orders pass on the GPU") {
    SKIP_WITHOUT_GPU();
    check_passed(run_session(session(ours, R"(cases: [{params: {n: 17000}},
      {params: {n: 46342, first: 46000}}, {params: {n: 300000, first: 150000, last: 150200}}])"),
                             "cuda"),
                 6);
}

GPU_TEST_CASE("both variants are clean under compute-sanitizer") {
    SKIP_WITHOUT_GPU();
    SKIP_UNLESS(is_installed("compute-sanitizer"), "compute-sanitizer is not installed");
    const std::string cases = R"(params: {precision: [f64, f32]}, cases: [{params: {n: 1}},
      {params: {n: 33, above: 0}}, {params: {n: 150, max_small_matrix: 0}},
      {params: {n: 1025, last: 3}}])";
    for (const char* tool : {"memcheck", "racecheck", "synccheck"}) {
        check_passed(run_session(session(ours, cases), "cuda", {"--sanitize", tool}), 16);
    }
}
