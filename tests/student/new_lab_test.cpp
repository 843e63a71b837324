// `gpulab new`, and the way from a packed release to a checked exercise.
#include "workspace.h"

#include <algorithm>
#include <cstdlib>
#include <set>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

Outcome must_succeed(const Arguments& command, const Surroundings& surroundings = {}) {
    Outcome outcome = run_program(command, surroundings);
    INFO(command.at(0), " ", command.at(1), "\n", outcome.out, outcome.err);
    REQUIRE(outcome.exit_code == 0);
    return outcome;
}

// Unpacks the .tar.gz of this build tree, and moves it to `tree`.
void unpack_release(const fs::path& tree) {
    const TempDir packed;
    must_succeed(
        {"cpack", "--config", tree_root() / "CPackConfig.cmake", "-G", "TGZ", "-B", packed.path()});
    const TempDir unpacked;
    must_succeed({"sh", "-c", "tar xzf \"$0\"/*.tar.gz && mv gpulab-* \"$1\"", packed.path(), tree},
                 {unpacked.path()});
}

// The build tree cannot be removed under a running test, so look for anything that leads there.
void check_stands_alone(const fs::path& tree) {
    const fs::path sources = fs::canonical(tree_root() / "share/gpulab/docs").parent_path();
    const Outcome libraries =
        must_succeed({"sh", "-c", "ldd bin/* lib/gpulab/*.so lib/gpulab/plugins/*.so"}, {tree});
    CHECK(libraries.out == has((tree / "lib/gpulab").string()));
    for (const fs::path& origin : {tree_root(), sources}) {
        const std::string prefix = origin.string() + "/";
        CHECK(libraries.out.find(prefix) == std::string::npos);
        CHECK(run_program({"grep", "-rlF", prefix, "lib/cmake", "share/gpulab/template"}, {tree})
                  .exit_code == 1);
    }
    CHECK(
        std::ranges::none_of(fs::recursive_directory_iterator(tree),
                             [](const fs::directory_entry& entry) { return entry.is_symlink(); }));
}

// The lab `saxpy` is built. One file holds every solution, since compiling is slow.
void check_limits_of_new_lab(const Workspace& desk) {
    desk.write("all.cu", R"(#include "problem.h"
#include <cstdlib>
#include <string>
__global__ void add(Problem p, bool is_strided) {
    const size_t first = is_strided ? threadIdx.x * gridDim.x + blockIdx.x
                                    : blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < p.n; i += gridDim.x * blockDim.x) p.z[i] = p.a * p.x[i] + p.y[i];
}
void solve(const Problem& p) {
    const std::string chosen = getenv("SOLUTION");
    const unsigned enough = (p.n + p.block - 1) / p.block;
    if (chosen == "thread_each") add<<<enough, p.block>>>(p, false);
    if (chosen == "grid_stride") add<<<8, p.block>>>(p, false);
    if (chosen == "one_thread") add<<<1, 1>>>(p, false);
    if (chosen == "one_block") add<<<1, p.block>>>(p, false);
    if (chosen == "lone_threads") add<<<p.n, 1>>>(p, false);
    if (chosen == "strided") add<<<enough, p.block>>>(p, true);
})");
    const auto check = [&](const std::string& solution, Arguments options = {}) {
        options.insert(options.end(),
                       {"saxpy/basic", "all.cu", "--plugin-path", "saxpy/build/plugins"});
        return desk.check(options, {"SOLUTION=" + solution});
    };
    for (const char* right : {"thread_each", "grid_stride"}) {
        const Outcome outcome = check(right, {"--set", "n=[1, 33, 1000, 5003, 100003]", "--set",
                                              "block=[1, 3, 7, 8, 15, 33, 256, 1024]"});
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

TEST_CASE("new writes a whole lab in at most 100 lines of C++, and overwrites nothing") {
    const Workspace desk;
    CHECK(desk.gpulab({"new", "saxpy"}).out == has("cmake -S saxpy -B saxpy/build"));
    std::ptrdiff_t lines = 0;
    for (const fs::path& file : fs::recursive_directory_iterator(desk / "saxpy")) {
        const std::string text = fs::is_directory(file) ? "" : read_file(file);
        const bool is_code =
            file.extension() == ".h" || file.extension() == ".cpp" || file.extension() == ".cu";
        lines += is_code ? std::ranges::count(text, '\n') : 0;
        CHECK(text.find('@') == std::string::npos);
    }
    CHECK(lines > 0);
    CHECK(lines <= 100);

    desk.write("saxpy/lab.cpp", "my work");
    CHECK(desk.gpulab({"new", "saxpy"}).exit_code == 2);
    CHECK(read_file(desk / "saxpy/lab.cpp") == "my work");
    for (const char* name : {"../up", "two words", "a.b", "2d", ""}) {
        CHECK(desk.gpulab({"new", name}).err == has("cannot name a lab"));
    }
}

TEST_CASE("a new lab finds the package of the tree that wrote it") {
    SKIP_UNLESS(is_installed("cmake"), "cmake is not installed");
    const Workspace desk;
    desk.gpulab({"new", "saxpy"});
    must_succeed({"cmake", "-S", "saxpy", "-B", "saxpy/build", "-DGPULAB_CUDA=OFF"},
                 desk.surroundings());
    CHECK(read_file(desk / "saxpy/build/CMakeCache.txt") ==
          has("gpulab_DIR:PATH=" + (tree_root() / "lib/cmake/gpulab").string()));
}

// A lab cannot link to a sanitized SDK without the same flags.
TEST_CASE("a new lab has limits, and the emulator names its strided loads and a missing barrier" *
          doctest::skip(is_sanitized)) {
    SKIP_UNLESS(is_installed("cmake"), "cmake is not installed");
    const Workspace desk;
    desk.gpulab({"new", "saxpy"});
    must_succeed({"cmake", "-S", "saxpy", "-B", "saxpy/build", "-DGPULAB_CUDA=OFF"},
                 desk.surroundings());
    const auto build_and_run = [&](Arguments options) {
        must_succeed({"cmake", "--build", "saxpy/build", "--parallel", "2"}, desk.surroundings());
        options.insert(options.end(), {"--lab", "saxpy", "--device", "emulator", "--plugin-path",
                                       desk / "saxpy/build/plugins"});
        return run_cases(options);
    };
    const Run before = build_and_run({"--profile", "--set", "n=1024"});
    const std::string coalesced = read_file(desk / "saxpy/variants/basic.cu");
    desk.write("saxpy/variants/basic.cu",
               edited(coalesced, "std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x",
                      "\nthreadIdx.x * gridDim.x + blockIdx.x"));
    const Run strided =
        build_and_run({"--profile", "--set", "n=1024", "--baseline", before.folder});
    CHECK(strided.exit_code == 1);
    CHECK(strided.out == has("global load sectors 256 -> 1,024 (+300.0%), most at basic.cu:12"));
    CHECK(before.cases.at(0).at("findings").empty());
    CHECK(strided.cases.at(0).at("findings").at(0).at("kind") == "limit");
    check_limits_of_new_lab(desk);

    desk.write("saxpy/variants/basic.cu", R"(#include "problem.h"
__global__ void through_a_neighbour(Problem p) {
    extern __shared__ float tile[];
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i < p.n ? p.x[i] : 0;
    if (i < p.n) p.z[i] = p.a * p.x[i] + p.y[i] + 0 * tile[blockDim.x - 1 - threadIdx.x];
}
void solve(const Problem& p) {
    through_a_neighbour<<<(p.n + p.block - 1) / p.block, p.block, p.block * sizeof(float)>>>(p);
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

TEST_CASE("the unpacked release runs the quickstart, and builds, runs and checks a new lab" *
          doctest::skip(is_sanitized)) {
    SKIP_UNLESS(fs::exists(tree_root() / "CPackConfig.cmake"), "only a build tree can be packed");
    const TempDir opt;
    const fs::path tree = fs::canonical(opt.path()) / "moved here";
    unpack_release(tree);
    check_stands_alone(tree);

    const std::string gpulab = tree / "bin/gpulab";
    const Workspace teacher;
    // One architecture keeps the test short.
    const Surroundings at_desk = teacher.surroundings({"CUDAARCHS=75-virtual"});
    must_succeed({gpulab, "run", tree / "share/gpulab/configs/quickstart.yaml"}, at_desk);
    must_succeed({gpulab, "new", "my-lab"}, at_desk);
    must_succeed({"cmake", "-S", "my-lab", "-B", "my-lab/build"}, at_desk);
    must_succeed({"cmake", "--build", "my-lab/build", "--parallel", "2"}, at_desk);
    const fs::path plugins = teacher / "my-lab/build/plugins";
    CHECK(fs::exists(plugins / "my-lab.cuda.so") ==
          fs::exists(tree / "lib/gpulab/libgpulab_cuda.so"));
    CHECK(must_succeed({gpulab, "run", "my-lab/session.yaml", "--plugin-path", plugins}, at_desk)
              .out == has("4 passed"));

    // The student gets the plugins and nothing else.
    const Workspace student;
    fs::copy(plugins, student / "plugins");
    student.write("right.cu", read_file(teacher / "my-lab/variants/basic.cu"));
    fs::remove_all(teacher / "my-lab");
    const Surroundings at_home = student.surroundings({"GPULAB_PLUGIN_PATH=plugins"});
    must_succeed({gpulab, "starter", "my-lab"}, at_home);
    const Outcome starter =
        run_program({gpulab, "check", "my-lab/basic", "my-lab/basic.cu"}, at_home);
    CHECK(starter.exit_code == 1);
    CHECK(starter.out == has("z was never written"));
    must_succeed({gpulab, "check", "my-lab/basic", "right.cu"}, at_home);
}

TEST_CASE("the Debian package puts a working gpulab in /usr" * doctest::skip(is_sanitized)) {
    SKIP_UNLESS(fs::exists(tree_root() / "CPackConfig.cmake"), "only a build tree can be packed");
    SKIP_UNLESS(std::getenv("CONDA_PREFIX") == nullptr, "conda's libraries are no Debian packages");
    SKIP_UNLESS(is_installed("dpkg-shlibdeps"), "dpkg-dev is not installed");
    SKIP_UNLESS(is_installed("file"), "file is not installed");
    const TempDir packed;
    must_succeed(
        {"cpack", "--config", tree_root() / "CPackConfig.cmake", "-G", "DEB", "-B", packed.path()});
    must_succeed({"sh", "-c", "dpkg-deb --extract *.deb root"}, {packed.path()});
    const fs::path usr = packed.path() / "root/usr";
    REQUIRE(fs::exists(usr / "bin/gpulab"));
    const Workspace desk;
    must_succeed({usr / "bin/gpulab", "run", usr / "share/gpulab/configs/quickstart.yaml"},
                 desk.surroundings());
}
