// The way from a packed release to a checked exercise.
#include "workspace.h"

#include <algorithm>
#include <cstdlib>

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
        CHECK(run_program({"grep", "-rlF", prefix, "lib/cmake", "share/gpulab/lab-project"}, {tree})
                  .exit_code == 1);
    }
    CHECK(
        std::ranges::none_of(fs::recursive_directory_iterator(tree),
                             [](const fs::directory_entry& entry) { return entry.is_symlink(); }));
}

} // namespace

TEST_CASE("the unpacked release runs the quickstart, and builds, runs and checks a new lab" *
          doctest::skip(is_sanitized)) {
    SKIP_UNLESS(fs::exists(tree_root() / "CPackConfig.cmake"), "only a build tree can be packed");
    const TempDir opt;
    const fs::path tree = fs::canonical(opt.path()) / "moved here";
    unpack_release(tree);
    check_stands_alone(tree);

    const std::string gpulab = tree / "bin/gpulab";
    const Workspace teacher;
    const Surroundings at_work = teacher.surroundings();
    must_succeed({gpulab, "run", tree / "share/gpulab/configs/quickstart.yaml"}, at_work);
    must_succeed({gpulab, "new", "my-lab"}, at_work);
    must_succeed({gpulab, "run", "my-lab"}, at_work);
    const fs::path plugins = teacher / "my-lab/build/plugins";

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
    CHECK(starter.out == has("z[0] was never written"));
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
    const Workspace workspace;
    must_succeed({usr / "bin/gpulab", "run", usr / "share/gpulab/configs/quickstart.yaml"},
                 workspace.surroundings());
}
