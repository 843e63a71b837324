// Projects that were written for nvcc, and labs that wrap their kernels.
#include "student/workspace.h"

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

// A copy of sample/, in which $EMULATOR_CC names the emulator's compiler.
class Project : public Workspace {
public:
    Project() { fs::copy(tree_root() / "libexec/gpulab/tests/sample_project/", path()); }

    Outcome type(const std::string& commands) const {
        // With this CUDACXX, a real nvcc is not asked to check each file too.
        const std::string compiler = tree_root() / "lib/gpulab/gpulab-emulator-cc";
        return run_program({"sh", "-ec", commands},
                           surroundings({"EMULATOR_CC=" + compiler, "CUDACXX=" + compiler}));
    }

    void must_work(const std::string& commands) const {
        const Outcome outcome = type(commands);
        INFO(commands, "\n", outcome.out, outcome.err);
        REQUIRE(outcome.exit_code == 0);
    }

    void check_finds_only_the_overrun(const std::string& program) const {
        must_work(program);
        CHECK(type("GPULAB_FINDINGS=found.json " + program + " overrun").exit_code != 0);
        const Json finding = Json::parse(read_file(path() / "found.json")).at("findings").at(0);
        CHECK(finding.at("kind") == "out_of_bounds");
        CHECK(finding.at("places").at(0).at("line") == 6);
    }

    // The lab `wrapper` calls scale(), and gets it by these options of gpulab_add_lab().
    Run run_wrapper(const std::string& options) const {
        write("wrapper/CMakeLists.txt", "gpulab_add_lab(wrapper " + options + ")");
        if (!fs::exists(path() / "wrapper/lab.cpp")) {
            write_wrapper();
        }
        return run_cases({"wrapper", "--device", "emulator"}, surroundings());
    }

private:
    void write_wrapper() const {
        write("whole.cu", "#include \"twice.cu\"\n#include \"scale.cu\"\n");
        write("wrapper/problem.h", "struct Problem { const float* x; float* y; };");
        write("wrapper/variants/library.cu", R"(#include "problem.h"
            void scale(const float* x, float* y, unsigned n);
            void solve(const Problem& p) { scale(p.x, p.y, 100); })");
        write("wrapper/lab.cpp", R"(#include "problem.h"
            #include <gpulab/lab.h>
            struct Params {};
            gpulab::Definition gpulab::define_lab() {
                Lab<Params> lab("Wraps a library", [](const Params&, Case& test) {
                    const auto x = test.input<float>("x", 100, test.uniform());
                    const auto y = test.output<float>("y", 100);
                    test.run_once({x, y}, [&](Checks& checks) {
                        checks.equal(y, [&](std::uint64_t i) { return 2 * x[i]; });
                    });
                });
                lab.variant("library", "calls it");
                return lab.finish();
            })");
    }
};

} // namespace

TEST_CASE("a CMake project configures, builds and runs its tests, given only the compiler" *
          doctest::skip(is_sanitized)) {
    const Project project;
    project.must_work(R"(cmake -B 'a build' "-DCMAKE_CUDA_COMPILER=$EMULATOR_CC"
                         cmake --build 'a build' --parallel 2
                         ctest --test-dir 'a build' -R right)");
    project.check_finds_only_the_overrun("'a build'/scale_test");
}

TEST_CASE("a Makefile builds with NVCC, or with the settings of --env where the host links" *
          doctest::skip(is_sanitized)) {
    SKIP_UNLESS(is_installed("make"), "make is not installed");
    const Project project;
    project.must_work(R"(make linked_by_nvcc "NVCC=$EMULATOR_CC")");
    project.check_finds_only_the_overrun("./linked_by_nvcc");
    project.must_work(R"sh(eval "$("$EMULATOR_CC" --env)"; make linked_by_host)sh");
    project.check_finds_only_the_overrun("./linked_by_host");
    // The nvcc that it asks about an error is now the emulator's own compiler.
    project.write("wrong.cu", "no CUDA");
    CHECK(project.type(R"sh(eval "$("$EMULATOR_CC" --env)"; nvcc -c wrong.cu)sh").exit_code == 1);
}

TEST_CASE("the headers serve a project's host code in C and in every C++") {
    const Project project;
    project.write("host.c",
                  "#include <cuda_runtime.h>\n#include <cublas_v2.h>\n#include <curand.h>\n");
    project.must_work(R"sh(eval "$("$EMULATOR_CC" --env)"
        cc -fsyntax-only host.c
        for year in 11 14 17 20; do c++ -std=c++$year -Werror -fsyntax-only -x c++ host.c; done)sh");
}

TEST_CASE("a lab wraps a library's kernels, and is told if nvcc built them" *
          doctest::skip(is_sanitized)) {
    const Project project;
    const std::string folder = project.path();
    check_passed(project.run_wrapper("SOURCES ../whole.cu"), 1);
    project.must_work(R"("$EMULATOR_CC" -lib whole.cu -o libemulated.a)");
    check_passed(project.run_wrapper("EMULATOR_LIBRARIES " + folder + "/libemulated.a"), 1);

    SKIP_FOR_LACK(hardware_or_data, is_installed("nvcc"), "nvcc is not installed");
    project.must_work("nvcc -c -Xcompiler -fPIC whole.cu && nvcc -shared whole.o -o libreal.so && "
                      "ar rcs libreal.a whole.o");
    const Run shared = project.run_wrapper("LIBRARIES " + folder + "/libreal.so");
    CHECK(shared.cases.at(0).at("status") == "error");
    const Json& finding = shared.cases.at(0).at("findings").at(0);
    CHECK(finding.at("kind") == "nvcc_library");
    CHECK(finding.at("message").get<std::string>() == has("libreal.so"));
    const Run archive = project.run_wrapper("LIBRARIES " + folder + "/libreal.a");
    CHECK(archive.exit_code != 0);
    CHECK(archive.err == has("EMULATOR_LIBRARIES"));
}

TEST_CASE("a gpulab without CUDA builds its backend once, where it finds a GPU and nvcc" *
          doctest::skip(is_sanitized)) {
    SKIP_FOR_LACK(hardware_or_data, is_installed("nvcc"), "nvcc is not installed");
    const Workspace tree;
    fs::create_directories(tree / "lib/gpulab/plugins");
    fs::permissions(tree.write("bin/nvidia-smi", "#!/bin/sh\necho 8.6\n"), fs::perms::owner_all);
    fs::copy(gpulab_program(), tree / "bin");
    for (const char* part : {"include", "share"}) {
        fs::create_directory_symlink(tree_root() / part, tree / part);
    }
    const auto backends_after = [&](const std::string& setting) {
        run_program({"sh", "-c", "PATH=$PWD/bin:$PATH " + setting + " gpulab devices"},
                    tree.surroundings());
        std::vector<fs::file_time_type> times;
        for (const fs::path& file : fs::recursive_directory_iterator(tree.path())) {
            if (file.filename() == "libgpulab_cuda.so") {
                times.push_back(fs::last_write_time(file));
            }
        }
        return times;
    };
    CHECK(backends_after("CUDA_VISIBLE_DEVICES=").empty());
    CHECK(backends_after("CUDACXX=no-such-nvcc").empty());
    const auto built = backends_after("CUDA_VISIBLE_DEVICES=0");
    CHECK(built.size() == 1);
    CHECK((backends_after("CUDA_VISIBLE_DEVICES=0") == built));
}
