// Estimates of time, from `gpulab profile` and `gpulab run`.
#include "programs.h"
#include "support/wording.h"

#include <sstream>

using namespace gpulab::test;

namespace {

struct Estimated : Outcome {
    std::map<std::string, Json> kernels{};

    double time_of(const std::string& kernel) const {
        return kernels.at(kernel).at("microseconds");
    }
};

Estimated estimate(const TempDir& folder, Arguments arguments) {
    arguments.insert(arguments.begin(), {"profile", "--checks", "none", "--json", "out.json"});
    Estimated run{
        run_gpulab(arguments, {folder.path(),
                               {"XDG_CACHE_HOME=" + folder.path().string(), "CUDACXX=/no/nvcc"}})};
    const Json json =
        exists(folder / "out.json") ? Json::parse(read_file(folder / "out.json")) : Json::object();
    for (const Json& launch : json.value("launches", Json::array())) {
        run.kernels[launch.at("kernel")] = launch.at("estimate");
    }
    return run;
}

std::string copying(const std::string& blocks) {
    return R"(__global__ void copy(const int* in, int* out) {
    for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 20; i += gridDim.x * 256) out[i] = in[i];
}
int main() {
    int* data;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaMalloc(&data, 8 << 20);
    copy<<<)" +
           blocks + R"(, 256>>>(data, data + (1 << 20));
    cudaFree(data);
})";
}

} // namespace

TEST_CASE("an estimate names what limits a kernel, and repeats exactly") {
    const TempDir folder;
    const Estimated run = estimate(folder, {beside_tests("emulator_programs/limited.cu")});
    REQUIRE(run.kernels.size() == 10);
    for (const auto& kernel : run.kernels) {
        CHECK(kernel.second.at("limited_by") == kernel.first);
        CHECK(kernel.second.at("gpu") == "h100");
    }
    CHECK(run.kernels.at("shared")["lines"].at(0)["text"].get<std::string>() ==
          has("// conflicts"));
    CHECK(run.kernels.at("latency")["reason"].get<std::string>() ==
          has("4 of 132 multiprocessors"));
    CHECK(run.out == has(wording::only_estimated));
    CHECK(estimate(folder, {beside_tests("emulator_programs/limited.cu")}).kernels == run.kernels);

    const Estimated older =
        estimate(folder, {beside_tests("emulator_programs/limited.cu"), "--gpu", "t4"});
    CHECK(older.time_of("arithmetic") > 50 * run.time_of("arithmetic"));
    CHECK(older.out == has("were not measured"));
}

TEST_CASE("the estimates of the test data are near an H100's times" * doctest::skip(is_sanitized)) {
    SKIP_WITHOUT_DATA();
    const Estimated run = estimate(TempDir(), {test_data() / "times/kernels.cu"});
    std::istringstream table(read_file(test_data() / "times/h100.tsv"));
    table.ignore(100, '\n');
    std::vector<double> errors;
    std::string kernel;
    for (double measured = 0; table >> kernel >> measured;) {
        CAPTURE(kernel);
        CHECK(std::abs(std::log2(run.time_of(kernel) / measured)) < 1);
        errors.push_back(std::abs(run.time_of(kernel) / measured - 1));
    }
    std::ranges::sort(errors);
    CHECK(errors.at(errors.size() / 2) < 0.12);
}

TEST_CASE("--against shows two files, and a grid that is sized by the device fills the GPU") {
    const TempDir folder;
    folder.write("few.cu", copying("8"));
    folder.write("many.cu", copying("8 * device.multiProcessorCount"));
    const Estimated few = estimate(folder, {"few.cu", "--against", "many.cu"});
    CHECK(few.exit_code == 0);
    CHECK(few.out == has("The kernels of few.cu take an estimated "));
    CHECK(few.time_of("copy") > 20 * estimate(folder, {"many.cu"}).time_of("copy"));
    CHECK(estimate(folder, {"few.cu", "--against", "none.cu"}).err ==
          has("there is no file 'none.cu'"));
    CHECK(estimate(folder, {"matmul/tiled", "few.cu", "many.cu"}).err == has("--against"));
}

TEST_CASE("a GPU's file is checked") {
    const TempDir folder;
    folder.write("copy.cu", copying("8"));
    Json figures = Json::parse(read_file(tree_root() / "share/gpulab/gpus/h200.json"));
    const auto with_figures = [&] {
        folder.write("mine.json", figures.dump());
        return estimate(folder, {"copy.cu", "--gpu", "mine.json"});
    };
    CHECK(with_figures().kernels.at("copy")["gpu"] == "mine");
    figures["multiprocessors"] = 0.5;
    CHECK(with_figures().err == has("whole numbers of multiprocessors"));
    figures.erase("clock_ghz");
    CHECK(with_figures().err == has("'clock_ghz' must be a number"));
    CHECK(estimate(folder, {"copy.cu", "--gpu", "h300"}).err ==
          has("a100, h100, h200, l4, rtx4090 or t4"));
    for (const char* name : {"a100", "l4", "rtx4090"}) {
        CHECK(estimate(folder, {"copy.cu", "--gpu", name}).exit_code == 0);
    }
}

GPU_TEST_CASE("calibrate writes a file that estimates can use") {
    SKIP_WITHOUT_GPU();
    const TempDir folder;
    const Outcome outcome = run_gpulab({"calibrate", "mine.json"}, {folder.path()});
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.err);
    folder.write("copy.cu", copying("8"));
    CHECK(estimate(folder, {"copy.cu", "--gpu", "mine.json"}).kernels.at("copy")["limited_by"] ==
          "latency");
}

// The sanitized build lacks these labs.
TEST_CASE("a run on the emulator has estimates, and no times" * doctest::skip(is_sanitized)) {
    const Run run =
        run_cases({"--lab", "matmul", "--variant", "tiled", "--variant", "register_tiled", "--set",
                   "m=256", "--set", "n=256", "--device", "emulator"});
    check_passed(run, 2);
    CHECK(run.cases[0].at("time").is_null());
    // The larger tiles leave most multiprocessors idle.
    CHECK(run.cases[1]["estimate"]["microseconds"] >
          1.3 * run.cases[0]["estimate"]["microseconds"].get<double>());
    CHECK(run.out == has(wording::only_estimated));
}

TEST_CASE("a case's estimate is of one whole run of its variant" * doctest::skip(is_sanitized)) {
    const auto kernels_of = [](const std::string& run) {
        return run_session("runs: [" + run + "]", "emulator", {"--profile"})
            .cases.at(0)
            .at("timeline")
            .size();
    };
    // The first asks for scratch memory between its launches, and the second lab runs it twice.
    CHECK(kernels_of("{lab: reduction, variants: [shuffle], params: {n: 2^17}}") == 3);
    CHECK(kernels_of("{lab: grid_sync, variants: [cooperative]}") == 1);
}

TEST_CASE("a case that is too large is estimated from a sample, and does not pass" *
          doctest::skip(is_sanitized)) {
    const Run run = run_cases({"--lab", "matmul", "--variant", "tiled", "--set", "m=2048", "--set",
                               "n=2048", "--set", "k=2048", "--profile", "--timeout", "20s"});
    CHECK(run.cases.at(0)["status"] == "skipped");
    CHECK(run.cases[0]["reason"].get<std::string>() == has("its answer was not checked"));
    CHECK(run.cases[0]["estimate"]["is_sampled"] == true);
    CHECK(run.cases[0]["estimate"]["limited_by"] == "shared");
}
