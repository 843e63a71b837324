// The programs in programs/ use the emulator's libraries. The legal ones check their own answers,
// on the emulator and on a GPU. digests.txt is what they printed on an H200 with CUDA 13.0.
#include "../emulator/programs.h"

#include <algorithm>
#include <sstream>

using namespace gpulab::test;

namespace {

void check_all_pass(const Outcome& outcome) {
    INFO(outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("bits_of_intrinsics: cudaSuccess"));
    CHECK(outcome.out == has("cub_in_kernels: cudaSuccess"));
    std::istringstream digests(read_file(beside_tests("library_programs/digests.txt")));
    int count = 0;
    for (std::string line; std::getline(digests, line); ++count) {
        CAPTURE(line);
        CHECK(outcome.out.find(line + "\n") != std::string::npos);
    }
    CHECK(count > 200);
}

// The place of the line of faulty.cu that has this text.
std::string line_of(const std::string& text) {
    const std::string source = read_file(beside_tests("library_programs/faulty.cu"));
    REQUIRE(source.find(text) != std::string::npos);
    const auto line = 1 + std::ranges::count(source.substr(0, source.find(text)), '\n');
    return "faulty.cu:" + std::to_string(line) + ": ";
}

void check_error(const std::string& example, const std::string& line, const std::string& kind) {
    CAPTURE(example);
    const Outcome outcome = run_example("libraries_faulty", {example});
    CHECK(outcome.exit_code != 0);
    CHECK(outcome.err == has(line_of(line) + "error: "));
    CHECK(outcome.err == has("[" + kind + "]"));
}

} // namespace

TEST_CASE("the libraries give a GPU's answers, and draw no finding") {
    for (const char* checks : {"all", "none"}) {
        CAPTURE(checks);
        const Checked run = run_example("libraries_legal", {}, checks);
        check_all_pass(run);
        // The intrinsics are also tried on numbers that overflow.
        for (const Json& finding : run.findings) {
            CHECK(finding["kind"] == "not_finite");
            CHECK(finding["places"].at(0)["file"] == "values.h");
        }
    }
}

GPU_TEST_CASE("the same programs give those answers with NVIDIA's libraries") {
    SKIP_WITHOUT_GPU();
    check_all_pass(run_example("libraries_legal_on_gpu"));
}

TEST_CASE("a library that is given the wrong memory names the call") {
    check_error("cublas_given_host_memory", "cublasSgemm(", "host_pointer");
    check_error("cublas_given_too_little", "cublasSgemm(", "out_of_bounds");
    check_error("curand_given_too_little", "curandGenerateUniform(", "out_of_bounds");
    check_error("cub_given_too_little", "DeviceScan::", "out_of_bounds");
    check_error("cub_given_host_memory", "DeviceReduce::", "host_pointer");
    check_error("fragment_out_of_bounds", "// a whole tile", "out_of_bounds");
}

TEST_CASE("random numbers that are not a GPU's are named as a gap, and the program goes on") {
    const Outcome outcome = run_example("libraries_faulty", {"curand_gaps"});
    CHECK(outcome.exit_code == 0);
    for (const char* line :
         {"curand_poisson(", "curand_init(directions", "CURAND_SCRAMBLED_DIR",
          "curandGenerate(scrambled", "curandGenerate(dynamic", "curandGeneratePoisson("}) {
        const std::size_t start = outcome.err.find(line_of(line) + "warning: ");
        REQUIRE(start != std::string::npos);
        CHECK(outcome.err.substr(start, outcome.err.find('\n', start) - start)
                  .ends_with("[unsupported]"));
    }
}

TEST_CASE("cuBLAS warns of a matrix that nothing has written") {
    const Checked run = run_example("libraries_faulty", {"cublas_given_new_memory"});
    CHECK(run.err == has(line_of("// never written") + "warning: "));
    CHECK(run.findings.at(0)["kind"] == "unwritten");
}

TEST_CASE("cuBLAS says why it refuses a call") {
    CHECK(run_example("libraries_faulty", {"cublas_given_a_short_stride"}).err ==
          has("cublasSgemm does nothing, because lda is 3, and must be at least 4"));
    CHECK(run_example("libraries_faulty", {"cublas_result_on_the_device"}).err ==
          has("call cublasSetPointerMode"));
}

TEST_CASE("mistakes with the libraries in a kernel are found at the kernel's line") {
    check_error("curand_state_shared", "// one state for all", "race");
    check_error("cub_storage_used_again", "const int first = Reduce", "race");
    check_error("copy_not_waited_for", "// before the wait", "unfinished_copy");
    check_error("fragment_in_half_a_warp", "// a whole tile", "partial_warp");
}
