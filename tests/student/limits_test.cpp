// Limits on counts, and a solution's counts beside those of the lab's variants.
#include "support/wording.h"
#include "workspace.h"

using namespace gpulab::test;

namespace {

// Right answers from one thread, in one launch or in three.
std::string serial_solution(int launches) {
    return R"(#include "problem.h"
__global__ void all_tasks(Problem p) {
    const std::int64_t n = p.n;
    for (std::int64_t t = 0; t < n; ++t) p.a[t] = p.x ? p.x[t] * p.x[t] : t * t;
    for (std::int64_t t = 0; t < n; ++t) p.b[t] = p.a[n - t - 1] - t;
    for (std::int64_t t = 0; t < n; ++t) p.c[t] = p.b[n - t - 1] + 4;
}
void solve(const Problem& p) {
    for (int i = 0; i < )" +
           std::to_string(launches) + "; ++i) all_tasks<<<1, 1>>>(p);\n}\n";
}

} // namespace

TEST_CASE("a right answer that breaks a limit is refused, with advice and the counts") {
    const Workspace workspace;
    workspace.write("fused.cu", serial_solution(1));
    workspace.write("serial.cu", serial_solution(3));
    const Outcome fused = workspace.check(
        {"pipeline/three_kernels", "fused.cu", "--set", "n=5", "--json", "out.json"});
    CHECK(fused.exit_code == 1);
    CHECK(fused.out == has("the count of launches is 1, and the exercise asks for at least 3"));
    CHECK(fused.out == has("a kernel of its own"));
    const Json file = Json::parse(read_file(workspace / "out.json"))["files"][0];
    CHECK(file["verdict"] == "wrong_answer");
    CHECK(file["cases"][0]["findings"][0]["kind"] == "limit");
    CHECK(file["cases"][0]["counts"]["global_store_requests"] == 15);

    // The bound follows the parameters.
    CHECK(workspace.check({"pipeline/three_kernels", "serial.cu", "--set", "n=100"}).exit_code ==
          0);
    const Outcome serial =
        workspace.check({"pipeline/three_kernels", "serial.cu", "--set", "n=2000"});
    CHECK(serial.exit_code == 1);
    CHECK(serial.out == has("10,000"));
    CHECK(serial.out == has(" 1,000"));
    for (const char* row : {"\n  yours ", "\n  three_kernels ", "\n  cooperative ", "\n  fused "}) {
        CHECK(serial.out == has(row));
    }

    const Outcome profiled =
        workspace.gpulab({"profile", "pipeline/three_kernels", "serial.cu", "--set", "n=2000",
                          "--json", "out.json", "--html", "out.html"});
    CHECK(profiled.exit_code == 0);
    CHECK(profiled.out == has("'gpulab check' refuses this file"));
    CHECK(profiled.out == has(wording::limit_is_broken));
    CHECK(profiled.out == has("serial.cu:5 runs with 3% of a warp's lanes active"));
    CHECK(profiled.out == has("\n  fused "));
    CHECK(Json::parse(read_file(workspace / "out.json"))["launches"].size() == 3);
    CHECK(read_file(workspace / "out.html") == has("p.b[t] = p.a[n - t - 1] - t;"));
}
