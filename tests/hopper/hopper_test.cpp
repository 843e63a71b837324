// The examples of programs/legal.cu check their own answers, or print them. answers.txt and
// edges.txt are what the programs printed on an H200 with CUDA 13.0.
#include "../emulator/programs.h"

#include <regex>
#include <sstream>

using namespace gpulab::test;

namespace {

void check_answers(const Outcome& outcome) {
    INFO(outcome.err);
    CHECK(outcome.exit_code == 0);
    std::istringstream answers(read_file(beside_tests("hopper_programs/answers.txt")));
    int count = 0;
    for (std::string line; std::getline(answers, line); ++count) {
        CAPTURE(line);
        CHECK(outcome.out.find(line + "\n") != std::string::npos);
    }
    CHECK(count > 150);
}

// The last line of each example's output starts with its name.
void check_edges(const std::string& program) {
    std::istringstream answers(read_file(beside_tests("hopper_programs/edges.txt")));
    std::string expected;
    int count = 0;
    for (std::string line; std::getline(answers, line);) {
        expected += line + '\n';
        if (line.find(" = ") == std::string::npos) {
            const Checked run = run_example(program, {line.substr(0, line.find(':'))});
            CHECK(run.out == std::exchange(expected, ""));
            for (const Json& finding : run.findings) {
                CHECK(finding["kind"] != "missing_wait");
            }
            ++count;
        }
    }
    CHECK(count > 10);
}

Checked build_and_run(const std::string& source, const std::string& architecture) {
    const TempDir folder;
    folder.write("program.cu", source);
    const Outcome built = compile(
        folder, {"program.cu", "-arch=" + architecture, "--no-nvcc-check", "-o", "program"});
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    return run_checked({folder / "program"});
}

std::string advice_for(const std::string& example) {
    return run_example("hopper_faulty", {example}).findings.at(0).at("advice");
}

} // namespace

TEST_CASE(
    "tensor cores, copies, clusters and the runtime give a GPU's answers, and draw no error") {
    for (const char* checks : {"all", "none"}) {
        CAPTURE(checks);
        const Checked run = run_example("hopper_legal", {}, checks);
        check_answers(run);
        // Some of the random factors are meant to overflow.
        for (const Json& finding : run.findings) {
            CHECK(finding["kind"] == "not_finite");
        }
    }
}

GPU_TEST_CASE("a GPU gives those answers") {
    SKIP_WITHOUT_GPU();
    const Outcome outcome = run_example("hopper_legal_on_gpu");
    SKIP_FOR_LACK(hardware_or_data, !outcome.out.starts_with("not 9.0"),
                  "no GPU of compute capability 9.0");
    check_answers(outcome);
    check_edges("hopper_edges_on_gpu");
}

TEST_CASE("at the edge of what it allows, the runtime answers as a GPU does") {
    check_edges("hopper_edges");
}

TEST_CASE(
    "pinned memory is the host's: it takes none of the device's, and a copy within it waits") {
    const Checked run = build_and_run(R"(
int main() {
    size_t before, after, total;
    int* pinned;
    cudaMemGetInfo(&before, &total);
    cudaMallocHost(&pinned, 1 << 24);
    cudaMemGetInfo(&after, &total);
    pinned[0] = 7;
    cudaMemcpyAsync(pinned + 1, pinned, sizeof(int), cudaMemcpyHostToHost);
    printf("%zu %d", before - after, pinned[1]);
    cudaFreeHost(pinned);
})",
                                      "sm_90");
    CHECK(run.out == "0 7");
    CHECK(run.findings.empty());
}

TEST_CASE("each mistake is found at its line") {
    std::istringstream source(read_file(beside_tests("hopper_programs/faulty.cu")));
    const std::regex pattern("// ([a-z_]+): (error|warning) ([a-z_]+)$");
    int number = 1, count = 0;
    for (std::string line; std::getline(source, line); ++number) {
        std::smatch mark;
        if (!std::regex_search(line, mark, pattern)) {
            continue;
        }
        ++count;
        const Checked run = run_example("hopper_faulty", {mark.str(1)});
        INFO(line, "\n", run.err);
        const auto found = std::ranges::find_if(
            run.findings, [&](const Json& finding) { return finding["severity"] == mark.str(2); });
        REQUIRE(found != run.findings.end());
        CHECK(found->at("kind") == mark.str(3));
        CHECK(std::ranges::any_of(found->at("places"),
                                  [&](const Json& place) { return place["line"] == number; }));
    }
    CHECK(count > 15);
}

TEST_CASE("the advice for a race fits its cause") {
    for (const char* example : {"tree_with_no_barrier", "sweep_with_no_barrier",
                                "cleared_with_no_barrier", "total_scaled_with_no_barrier"}) {
        CAPTURE(example);
        CHECK(advice_for(example) == has("__sync"));
    }
    CHECK(advice_for("counter_of_one_block") == has("cuda::thread_scope_device"));
    CHECK(advice_for("total_cleared_by_one_block") == has("launch"));
    CHECK(advice_for("lock_with_no_fence") == has("__threadfence()"));
}

TEST_CASE("-arch chooses the device, and the instructions that it has") {
    const std::string source = R"(
#ifdef __CUDA_ARCH__
#define ARCHITECTURE __CUDA_ARCH__
#else
#define ARCHITECTURE 0
#endif
__global__ void tell() {
    printf("%d ", ARCHITECTURE);
    asm volatile("griddepcontrol.wait;");
}
int main() {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%d.%d %zu ", device.major, device.minor, device.sharedMemPerBlockOptin);
    tell<<<1, 1>>>();
    cudaDeviceSynchronize();
})";
    CHECK(build_and_run(source, "sm_90").out == "9.0 232448 900 ");
    const Checked older = build_and_run(source, "sm_86");
    CHECK(older.out.starts_with("8.6 101376 "));
    CHECK(older.findings.at(0)["kind"] == "wrong_architecture");
}

TEST_CASE("a long launch says how far it has come") {
    const TempDir folder;
    folder.write("long.cu",
                 "__global__ void spin() { for (volatile int i = 0; i < 99; i = i + 1) {} }\n"
                 "int main() { spin<<<1000, 32>>>(); cudaDeviceSynchronize(); }");
    REQUIRE(compile(folder, {"long.cu", "--no-nvcc-check", "-o", "long"}).exit_code == 0);
    const Outcome run = run_program({folder / "long"}, {folder.path(), {"GPULAB_PROGRESS=1e-9"}});
    CHECK(std::regex_search(
        run.err, std::regex("'spin' has run \\d+ of 1000 blocks in .*; about \\d+ s to go")));
}
