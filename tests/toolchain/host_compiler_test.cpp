// What CMake makes of an nvcc that refuses its host compiler.
#include "support/gpulab.h"

#include <cstdlib>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

// nvcc calls the first gcc on the PATH, which here is one that it does not support.
Outcome configure_with_unsupported_gcc(const std::string& host_compiler) {
    const TempDir folder;
    for (const char* name : {"bin/gcc", "bin/g++"}) {
        fs::permissions(
            folder.write(name, "#!/bin/sh\necho 'error: unsupported GNU version'; exit 1\n"),
            fs::perms::owner_all);
    }
    folder.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)
find_package(gpulab REQUIRED)
message(STATUS "CUDA is ${GPULAB_HAS_CUDA} for ${CMAKE_CUDA_ARCHITECTURES}.")
)");
    return run_program({"env", "-u", "NVCC_CCBIN", "-u", "NVCC_PREPEND_FLAGS", "-u", "CUDAARCHS",
                        "cmake", "-B", "build", "-DCMAKE_PREFIX_PATH=" + tree_root().string()},
                       {folder.path(),
                        {"PATH=" + (folder / "bin:").string() + std::getenv("PATH"),
                         "CUDAHOSTCXX=" + host_compiler}});
}

} // namespace

TEST_CASE("nvcc gets a host compiler that works, and a Jetson Orin gets PTX") {
    SKIP_UNLESS(is_installed("cmake") && is_installed("nvcc"), "cmake or nvcc is not installed");
    const Outcome outcome = configure_with_unsupported_gcc("");
    INFO(outcome.err);
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("cannot use its usual host compiler"));
    CHECK(outcome.out == has("CUDA is ON"));
    CHECK(outcome.out == has(";80;90."));
}

TEST_CASE("with no host compiler that nvcc takes, the build is for the emulator and says why") {
    SKIP_UNLESS(is_installed("cmake") && is_installed("nvcc"), "cmake or nvcc is not installed");
    const Outcome outcome = configure_with_unsupported_gcc("g++");
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out == has("CUDA is OFF"));
    CHECK(outcome.err == has("nvcc fatal"));
}
