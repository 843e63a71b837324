// `gpulab new`, and `gpulab run FOLDER`. A lab cannot link to a sanitized SDK.
#include "student/workspace.h"

#include <algorithm>
#include <set>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

void must_work(const Workspace& workspace, const Arguments& command) {
    const Outcome outcome = run_program(command, workspace.surroundings());
    INFO(command.at(0), " ", command.at(1), "\n", outcome.out, outcome.err);
    REQUIRE(outcome.exit_code == 0);
}

Run run_folder(const Workspace& workspace, Arguments arguments) {
    arguments.insert(arguments.end(), {"--device", "emulator"});
    return run_cases(arguments, workspace.surroundings());
}

// The lab `saxpy` is built. One file holds every solution, since compiling is slow.
void check_limits_of_new_lab(const Workspace& workspace) {
    workspace.write("all.cu", R"(#include "problem.h"
#include <cstdlib>
#include <string>
__global__ void add(Problem p, bool is_strided) {
    const size_t first = is_strided ? threadIdx.x * gridDim.x + blockIdx.x
                                    : blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < p.n; i += gridDim.x * blockDim.x) p.z[i] = p.a * p.x[i] + p.y[i];
}
void solve(const Problem& p) {
    const std::string chosen = getenv("SOLUTION");
    const unsigned enough = (p.n + 256 - 1) / 256;
    if (chosen == "thread_each") add<<<enough, 256>>>(p, false);
    if (chosen == "grid_stride") add<<<8, 256>>>(p, false);
    if (chosen == "one_thread") add<<<1, 1>>>(p, false);
    if (chosen == "one_block") add<<<1, 256>>>(p, false);
    if (chosen == "lone_threads") add<<<p.n, 1>>>(p, false);
    if (chosen == "strided") add<<<enough, 256>>>(p, true);
})");
    const auto check = [&](const std::string& solution, Arguments options = {}) {
        options.insert(options.end(), {"saxpy/basic", "all.cu", "--plugin-path", "saxpy"});
        return workspace.check(options, {"SOLUTION=" + solution});
    };
    for (const char* right : {"thread_each", "grid_stride"}) {
        const Outcome outcome = check(right, {"--set", "n=[1, 33, 1000, 5003, 100003]"});
        INFO(right, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 0);
    }
    for (const auto& [wrong, advice] : {std::pair{"one_thread", "One thread does much"},
                                        {"one_block", "Launch more blocks"},
                                        {"lone_threads", "blocks of many threads"},
                                        {"strided", "not coalesced"}}) {
        const Outcome outcome = check(wrong);
        INFO(wrong, "\n", outcome.out, outcome.err);
        CHECK(outcome.exit_code == 1);
        CHECK(outcome.out == has(advice));
    }
}

} // namespace

TEST_CASE("new writes a whole lab in at most four files and 80 lines, and overwrites nothing") {
    const Workspace workspace;
    CHECK(workspace.gpulab({"new", "saxpy"}).out == has("run saxpy"));
    int files = 0;
    std::ptrdiff_t lines = 0;
    for (const fs::path& file : fs::recursive_directory_iterator(workspace / "saxpy")) {
        if (!fs::is_directory(file)) {
            ++files;
            lines += std::ranges::count(read_file(file), '\n');
        }
    }
    CHECK(files == 4);
    CHECK(lines <= 80);

    workspace.write("saxpy/lab.cpp", "my work");
    CHECK(workspace.gpulab({"new", "saxpy"}).exit_code == 2);
    CHECK(read_file(workspace / "saxpy/lab.cpp") == "my work");
    for (const char* name : {"../up", "two words", "a.b", "2d", ""}) {
        CHECK(workspace.gpulab({"new", name}).exit_code == 2);
    }
}

TEST_CASE("clangd finds no error in a new lab or in a starter, and finds a real one") {
    SKIP_UNLESS(is_installed("clangd-22"), "clangd-22 is not installed");
    const Workspace workspace;
    workspace.gpulab({"new", "saxpy"});
    workspace.gpulab({"starter", "shuffle"});
    const auto check = [&](const std::string& file) {
        return run_program({"clangd-22", "--check=" + file, "--check-locations=false"},
                           workspace.surroundings());
    };
    for (const char* file : {"saxpy/lab.cpp", "saxpy/problem.h", "saxpy/variants/basic.cu",
                             "shuffle/cooperative_groups.cu"}) {
        const Outcome outcome = check(file);
        CHECK_MESSAGE(outcome.exit_code == 0, outcome.err);
    }
    workspace.write("shuffle/wrong.cu", "__global__ void kernel() { threadIdx.w; }");
    CHECK(check("shuffle/wrong.cu").exit_code != 0);
}

TEST_CASE("a new lab has limits, and the emulator names its strided loads and a missing barrier" *
          doctest::skip(is_sanitized)) {
    const Workspace workspace;
    workspace.gpulab({"new", "saxpy"});
    const auto build_and_run = [&](Arguments options) {
        options.emplace_back("saxpy");
        return run_folder(workspace, options);
    };
    const Run before = build_and_run({"--profile", "--set", "n=1024"});
    check_passed(before, 1);
    const std::string coalesced = read_file(workspace / "saxpy/variants/basic.cu");
    workspace.write("saxpy/variants/basic.cu",
                    edited(coalesced, "std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x",
                           "\nthreadIdx.x * gridDim.x + blockIdx.x"));
    const Run strided =
        build_and_run({"--profile", "--set", "n=1024", "--baseline", before.folder});
    CHECK(strided.exit_code == 1);
    CHECK(strided.out == has("basic.cu:9"));
    CHECK(before.cases.at(0).at("counts").at("global_load_sectors") == 256);
    CHECK(strided.cases.at(0).at("counts").at("global_load_sectors") == 1024);
    CHECK(before.cases.at(0).at("findings").empty());
    CHECK(strided.cases.at(0).at("findings").at(0).at("kind") == "limit");
    check_limits_of_new_lab(workspace);

    workspace.write("saxpy/variants/basic.cu", R"(#include "problem.h"
__global__ void through_a_neighbour(Problem p) {
    extern __shared__ float tile[];
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i < p.n ? p.x[i] : 0;
    if (i < p.n) p.z[i] = p.a * p.x[i] + p.y[i] + 0 * tile[blockDim.x - 1 - threadIdx.x];
}
void solve(const Problem& p) {
    through_a_neighbour<<<(p.n + 256 - 1) / 256, 256, 256 * sizeof(float)>>>(p);
}
)");
    const Run run = build_and_run({"--sanitize", "racecheck"});
    CHECK(run.exit_code == 1);
    REQUIRE(run.cases.size() == 1);
    const Json& finding = run.cases[0].at("findings").at(0);
    CHECK(finding["kind"] == "race");
    std::set<int> lines;
    for (const Json& place : finding["places"]) {
        lines.insert(place["line"].get<int>());
    }
    CHECK(lines == std::set{5, 6});
}

TEST_CASE("run builds only what changed, follows a moved folder, and never runs a stale plugin" *
          doctest::skip(is_sanitized)) {
    const Workspace workspace;
    workspace.gpulab({"new", "saxpy"});
    const std::string lab = read_file(workspace / "saxpy/lab.cpp");
    workspace.write("saxpy/lab.cpp", "#include <fstream>\n" + edited(lab, "test.traffic();", R"(
        double number = 0;
        std::ifstream(test.data_file("number.txt")) >> number;
        test.metric("number", number);)"));
    workspace.write("saxpy/data/number.txt", "1");
    const auto number_in = [&](const std::string& folder) {
        const Run run = run_folder(workspace, {folder});
        check_passed(run, 1);
        return run.cases.at(0).at("metrics").at("number");
    };
    CHECK(number_in("saxpy") == 1);
    const fs::path plugin = workspace / "saxpy/build/plugins/saxpy.emulator.so";
    const auto built = fs::last_write_time(plugin);
    CHECK(number_in("saxpy/") == 1);
    CHECK((fs::last_write_time(plugin) == built));
    workspace.write("saxpy/data/number.txt", "2");
    CHECK(number_in("saxpy") == 2);

    const fs::path moved = "it's [week] 3/renamed";
    fs::create_directory(workspace / moved.parent_path());
    fs::rename(workspace / "saxpy", workspace / moved);
    workspace.write(moved / "session.yaml", "runs: [{lab: renamed, params: {n: [1, 2]}}]");
    check_passed(run_folder(workspace, {moved}), 2);

    workspace.write(moved / "variants/basic.cu", "\nno CUDA");
    const Run broken = run_folder(workspace, {moved});
    CHECK(broken.exit_code == 2);
    CHECK(broken.err == has("basic.cu:2:"));
    CHECK(broken.cases.empty());
    CHECK(run_folder(workspace, {moved.parent_path()}).exit_code == 2);
}

// released_lab is what the first release's `gpulab new` wrote, and is never edited.
TEST_CASE("a lab of the first release builds with that release's commands, and with run" *
          doctest::skip(is_sanitized)) {
    const Workspace workspace;
    fs::copy(tree_root() / "libexec/gpulab/tests/released_lab/", workspace / "saxpy",
             fs::copy_options::recursive);
    must_work(workspace,
              {"cmake", "-S", "saxpy", "-B", "saxpy/build", "-DCMAKE_CUDA_ARCHITECTURES=75-virtual",
               "-DCMAKE_PREFIX_PATH=" + tree_root().string()});
    must_work(workspace, {"cmake", "--build", "saxpy/build", "--parallel", "2"});
    CHECK(fs::exists(workspace / "saxpy/build/plugins/saxpy.cuda.so") ==
          (read_file(workspace / "saxpy/build/CMakeCache.txt") == has("CMAKE_CUDA_FLAGS:")));
    check_passed(
        run_folder(workspace, {"saxpy/session.yaml", "--plugin-path", "saxpy/build/plugins"}), 4);
    check_passed(run_folder(workspace, {"saxpy"}), 4);
}
