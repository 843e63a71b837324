// gpulab-emulator-cc as a compiler. The launch syntax that it takes is in programs/legal_course.cu.
#include "programs.h"

using namespace gpulab::test;

namespace {

std::string errors_of(const std::string& source) {
    const TempDir folder;
    folder.write("mine.cu", source);
    const Outcome outcome = compile(folder, {"mine.cu", "-o", "mine.so"});
    CHECK(outcome.exit_code == 1);
    CHECK_FALSE(std::filesystem::exists(folder / "mine.so"));
    return outcome.err;
}

} // namespace

TEST_CASE("compiler errors name their lines") {
    const std::string errors = errors_of(R"(__global__ void __launch_bounds__(
    32) fill(int* out) {
    extern __shared__
        int values[];
    first_mistake;
}
void solve(float* out) {
    fill
        <<<1, // fill<<<
           second_mistake>>>(nullptr);
    const char* text = R"x(
    fill<<<)x";
    fill<<<1, 1>>>(out);
}
)");
    CHECK(errors == has("mine.cu:5:"));
    CHECK(errors == has("mine.cu:10:"));
    CHECK(errors == has("mine.cu:13:"));
}

TEST_CASE("a gap gets one line in place of the compiler's errors, and an old shuffle gets a note") {
    CHECK(errors_of("#include <cuda.h>\nCUarray array;\nint ended = cuArrayDestroy(array);") ==
          "mine.cu:2: error: the emulator has no such part of the driver API (CUarray); this "
          "program needs a GPU\n");
    CHECK(errors_of("__device__ int old = __shfl(1, 0);") == has("mine.cu:1: note: current GPUs"));
}

TEST_CASE("a kernel that calls a host function is refused, with no nvcc") {
    CHECK(errors_of("int twice(int x) { return 2 * x; }\n__global__ void k(int* p) {\n *p = "
                    "twice(1);\n}") ==
          has("mine.cu:3: note: a kernel can call only functions that have __device__"));
}

TEST_CASE("malformed CUDA syntax is explained") {
    CHECK(errors_of("__global__ void k(int) {}\nvoid f() { k<<<1, 1>>(0); }") ==
          has("expected '>>>'"));
    CHECK(errors_of("\n\nextern __shared__ int* values;") ==
          has("mine.cu:3:24: error: dynamic shared memory is declared as an array with no size"));
    CHECK(errors_of(
              "__device__ int twice(int x) { return 2 * x; }\n__device__ int four = twice(2);") ==
          has("mine.cu:2: error: a __device__ or __constant__ variable must start with a value"));
}

TEST_CASE("a file saved on Windows builds, with its own headers and flags, in any folder") {
    const TempDir folder;
    folder.write("my kernels/say.h", "__global__ void say() { printf(\"%d\\n\", ANSWER); }\r\n"
                                     "inline void run() { say<<<1, 2>>>(); }\r\n");
    folder.write("it's $mine.cu", "\xEF\xBB\xBF#include \"say.h\"\r\n#include <algorithm>\r\n"
                                  "using namespace std; // caf\xE9\r\n"
                                  "#ifdef __CUDA_ARCH__\r\nasm(\"exit;\");\r\n#endif\r\n"
                                  "int main() { run(); return min(0, 1) + max(0u, 0); }");
    const Outcome built =
        compile(folder, {"it's $mine.cu", "-I", "my kernels", "-DANSWER=42", "-o", "say"});
    INFO(built.err);
    REQUIRE(built.exit_code == 0);
    CHECK(run_program({folder / "say"}).out == "42\n42\n");
}

TEST_CASE("a bad command line and a missing compiler have exit codes of their own") {
    const TempDir folder;
    folder.write("mine.cu", "int kept;");
    CHECK(compile(folder, {"mine.cu"}).exit_code == 2);
    CHECK(compile(folder, {"mine.cu", "-o"}).err == has("-o needs a value"));
    CHECK(compile(folder, {"absent.cu", "-o", "out"}).err == has("there is no file 'absent.cu'"));
    CHECK(compile(folder, {"mine.cu", "-o", "./mine.cu"}).err == has("would overwrite"));
    CHECK(read_file(folder / "mine.cu") == "int kept;");

    const Outcome outcome = compile(folder, {"mine.cu", "-o", "out"}, {"CXX=no-such-compiler"});
    CHECK(outcome.exit_code == 3);
    CHECK(outcome.err == has("cannot run the C++ compiler 'no-such-compiler'"));
}
