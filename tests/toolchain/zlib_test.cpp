// A lab outside the tree gets the file readers without asking, and needs zlib only for them.
#include "support/gpulab.h"

using namespace gpulab::test;

namespace {

// Builds a lab whose value `n` is this expression.
Outcome build_lab(const TempDir& folder, const std::string& include, const std::string& n,
                  bool has_zlib) {
    folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(small LANGUAGES CXX)
find_package(gpulab 1.0 REQUIRED)
gpulab_add_lab(small)
)");
    folder.write("problem.h",
                 "#pragma once\nstruct Problem { int* out; };\nvoid solve(const Problem&);\n");
    folder.write("variants/only.cu", R"(#include "problem.h"
#include <cuda_runtime.h>
void solve(const Problem& problem) { cudaMemset(problem.out, 0, sizeof(int)); }
)");
    folder.write("lab.cpp", include + R"(
#include "problem.h"
#include <gpulab/lab.h>
struct Params {};
void run(const Params&, gpulab::Case& test) {
    const auto out = test.output<int>("out", 1);
    test.run_once(Problem{out.data()}, [&](gpulab::Checks& checks) { checks.equal(out, {0}); });
    test.value("n", )" + n + R"();
}
gpulab::Definition gpulab::define_lab() {
    Lab<Params> lab("small", run);
    lab.variant("only", "clears a word");
    lab.value("n", "a number");
    return lab.finish();
})");
    const Outcome configured =
        run_program({"cmake", "-B", "build", "-DGPULAB_CUDA=OFF", "-DCMAKE_BUILD_TYPE=None",
                     "-DCMAKE_PREFIX_PATH=" + tree_root().string(),
                     std::string("-DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=") + (has_zlib ? "OFF" : "ON")},
                    {folder.path()});
    REQUIRE_MESSAGE(configured.exit_code == 0, configured.err);
    return run_program({"cmake", "--build", "build"}, {folder.path()});
}

Json value_of_lab(const TempDir& folder) {
    const Run run =
        run_cases({"--lab", "small", "--device", "emulator", "--plugin-path", "build/plugins"},
                  {folder.path()});
    check_passed(run, 1);
    return run.cases.at(0).at("values").at("n");
}

} // namespace

TEST_CASE("a lab that reads a file builds as it stands, or is told that zlib is missing" *
          doctest::skip(is_sanitized)) {
    SKIP_UNLESS(is_installed("cmake"), "cmake is not installed");
    const TempDir folder;
    folder.write("table.csv", "3,42\n");
    const std::string include = "#include <gpulab/data_file.h>";
    const std::string n =
        R"([] { gpulab::DataFile file("table.csv"); file.next_row(); return file.whole(1); }())";
    const Outcome built = build_lab(folder, include, n, true);
    REQUIRE_MESSAGE(built.exit_code == 0, built.out, built.err);
    CHECK(value_of_lab(folder) == 42);

    const Outcome without = build_lab(folder, include, n, false);
    CHECK(without.exit_code != 0);
    CHECK(without.out + without.err == has("The file readers need zlib"));
}

TEST_CASE("a lab that reads no file needs no zlib" * doctest::skip(is_sanitized)) {
    SKIP_UNLESS(is_installed("cmake"), "cmake is not installed");
    const TempDir folder;
    const Outcome built = build_lab(folder, "", "7", false);
    REQUIRE_MESSAGE(built.exit_code == 0, built.out, built.err);
    CHECK(value_of_lab(folder) == 7);

    // Nor does one load it that was built where zlib is at hand.
    const auto libraries = [](const std::string& lab) {
        return run_program(
                   {"readelf", "-d", tree_root() / "lib/gpulab/plugins" / (lab + ".emulator.so")})
            .out;
    };
    CHECK(libraries("outlinks") == has("libz.so"));
    CHECK_FALSE(libraries("shuffle") == has("libz.so"));
}
