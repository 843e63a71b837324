// gpulab emulate, and the driver in nvcc's place.
#include "programs.h"

using namespace gpulab::test;

namespace {

const std::string reverse = R"(__global__ void reverse(int* data) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    data[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() {
    int* data;
    cudaMalloc(&data, 64 * sizeof(int));
    reverse<<<1, 64>>>(data);
    cudaFree(data);
})";

// CUDACXX names no program, so that nvcc is asked only where a test says so.
class Workspace {
public:
    Outcome type(const std::string& command) const {
        return run_program(
            {"sh", "-c", "PATH=\"$0/bin:$0/lib/gpulab:$PATH\"; " + command, tree_root()},
            {folder.path(), {"XDG_CACHE_HOME=" + (folder / "cache").string(), "CUDACXX=/no/nvcc"}});
    }
    Json report() const { return Json::parse(read_file(folder / "out.json")); }

    TempDir folder;
};

void write_three_files(const TempDir& folder) {
    folder.write("include/twice.h",
                 "#ifdef __cplusplus\nextern \"C\"\n#endif\nint twice(int* new_value);\n");
    folder.write("twice.c", R"(#include "twice.h"
#include <cuda_runtime.h>
int twice(int* new) { return cudaDeviceSynchronize() == cudaSuccess ? 2 * *new : 0; })");
    folder.write("kernel.cu", R"(static __global__ void add(int* value) { *value += STEP; }
void launch_add(int* value) { add<<<1, 1>>>(value); })");
    folder.write("main.cpp", R"(#include "twice.h"
#include <cuda_runtime.h>
#include <iostream>
void launch_add(int* value);
int main(int count, char** words) {
    int value = 0, *on_device;
    std::cin >> value;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaMalloc(&on_device, sizeof value);
    cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
    launch_add(on_device);
    cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    std::cout << twice(&value) << ' ' << words[count - 1] << ' ' << device.major << device.minor << ' '
              << device.sharedMemPerBlockOptin / 1024 << '\n';
    return count == 3 ? 7 : 0;
})");
}

} // namespace

TEST_CASE("emulate builds several files with nvcc's flags, passes on arguments and input, and "
          "keeps the build") {
    const Workspace workspace;
    write_three_files(workspace.folder);
    const std::string command = "echo 20 | gpulab emulate main.cpp -I include kernel.cu --json "
                                "out.json twice.c -DSTEP=1 -O3 -lineinfo "
                                "-arch=sm_86 -Xcompiler -Wall -lcudart -o ignored -- ";
    const Outcome first = workspace.type(command + "--json");
    CHECK(first.err == "");
    CHECK(first.out == "42 --json 86 99\n");
    CHECK(first.exit_code == 0);
    CHECK(workspace.report()["findings"] == Json::array());
    CHECK(workspace.report()["launches"][0]["kernel"] == "add");

    const Outcome failing = workspace.type(command + "a 'b c'");
    CHECK(failing.out == "42 b c 86 99\n");
    CHECK(failing.exit_code == 1);
    CHECK(workspace.report()["exit_code"] == 7);
    CHECK(workspace.type("ls cache/gpulab/* | wc -l").out == "1\n");

    workspace.folder.write("include/twice.h", "#error changed\n");
    CHECK(workspace.type(command).exit_code == 1);
    CHECK(workspace.report()["exit_code"].is_null());
    CHECK(workspace.report()["findings"][0]["kind"] == "build_error");
    CHECK(workspace.report()["findings"][0]["places"][0]["file"] == "twice.h");
    CHECK(workspace.report()["findings"][0]["places"][0]["line"] == 1);

    workspace.folder.write("include/twice.h", "#include <cufft.h>\n");
    CHECK(workspace.type(command).exit_code == 1);
    CHECK(workspace.report()["findings"][0]["kind"] == "unsupported");
}

TEST_CASE("an error that emulate finds is in its JSON and its exit code, unless checks are off") {
    const Workspace workspace;
    workspace.folder.write("reverse.cu", reverse);
    const Outcome outcome = workspace.type("gpulab emulate reverse.cu --json=out.json");
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.err == has("    4 |     data[threadIdx.x] = tile[63 - threadIdx.x];\n"));
    const Json report = workspace.report();
    CHECK(report["format"] == 1);
    CHECK(report["exit_code"] == 0);
    REQUIRE(report["findings"].size() == 1);
    CHECK(report["findings"][0]["kind"] == "race");
    CHECK(report["findings"][0]["severity"] == "error");
    CHECK(report["findings"][0]["places"][0]["line"] == 4);
    CHECK(report["findings"][0]["places"][1]["line"] == 3);
    CHECK(workspace.type("gpulab emulate reverse.cu --checks none").exit_code == 0);
}

TEST_CASE("emulate tells a bad command line and a broken machine from a wrong program") {
    const Workspace workspace;
    workspace.folder.write("reverse.cu", reverse);
    for (const char* words : {"", "absent.cu", "reverse.cu --checks some", "reverse.cu -c",
                              "reverse.cu -arch=fast", "reverse.cu --json reverse.cu"}) {
        CAPTURE(words);
        CHECK(workspace.type(std::string("gpulab emulate ") + words).exit_code == 2);
    }
    CHECK(workspace.type("CXX=no-such-compiler gpulab emulate reverse.cu --json out.json")
              .exit_code == 3);
    CHECK_FALSE(exists(workspace.folder / "out.json"));
}

TEST_CASE("nvcc has its say where it is installed, and a broken one has none") {
    const Workspace workspace;
    workspace.folder.write("mine.cu", "int main() {}\n");
    const auto with_nvcc = [&](const std::string& name, const std::string& output) {
        permissions(workspace.folder.write(name, "#!/bin/sh\nprintf '" + output + "'\nexit 1\n"),
                    std::filesystem::perms::owner_all);
        return workspace.type("CUDACXX=./" + name + " gpulab emulate --checks all mine.cu");
    };
    const Outcome refused = with_nvcc(
        "strict", "mine.cu(1): error: a nonstatic data member cannot be __device__\\n  x\\n");
    CHECK(refused.exit_code == 1);
    CHECK(refused.err ==
          "mine.cu:1: error: nvcc refuses this: a nonstatic data member cannot be __device__\n");
    CHECK(with_nvcc("broken", "nvcc fatal : unsupported GNU version\\n").exit_code == 0);
}

TEST_CASE("the driver stands in for nvcc in a Makefile") {
    const Workspace workspace;
    write_three_files(workspace.folder);
    workspace.folder.write("Makefile", R"(NVCC = nvcc
FLAGS = -O2 -std=c++14 -m64 -Iinclude -gencode arch=compute_60,code=sm_60 --ptxas-options=-v -D STEP=2
program: main.o twice.o libkernel.a
	$(NVCC) $(FLAGS) main.o twice.o -L. -lkernel -L/usr/local/cuda/lib64 -lcudart -o $@
libkernel.a: kernel.cu
	$(NVCC) $(FLAGS) -dc kernel.cu
	$(NVCC) -lib kernel.o -o $@
%.o: %.cpp
	$(NVCC) $(FLAGS) -c $< -o $@
%.o: %.c
	$(NVCC) $(FLAGS) -c $<
)");
    const Outcome outcome =
        workspace.type("make -s NVCC=gpulab-emulator-cc && echo 1 | ./program last");
    CHECK(outcome.err == "");
    CHECK(outcome.out == "6 last 60 48\n");
}

TEST_CASE("a kernel may take a struct of many kilobytes") {
    const Workspace workspace;
    workspace.folder.write("large.cu", R"(struct Table { int items[8000]; };
__global__ void look_up(Table table) { printf("%d\n", table.items[7999 - threadIdx.x]); }
int main() { static Table table; table.items[7999] = 5; look_up<<<1, 2>>>(table); cudaDeviceSynchronize(); })");
    const Outcome outcome = workspace.type("gpulab emulate large.cu");
    CHECK(outcome.out == "5\n0\n");
    CHECK(outcome.err == "");
}

TEST_CASE("a finding is printed although the program has its own copy of std::string's code") {
    const Workspace workspace;
    workspace.folder.write("strings.cpp",
                           "#include <string>\ntemplate class std::basic_string<char>;\n");
    workspace.folder.write("reverse.cu", reverse);
    const Outcome outcome = workspace.type("gpulab emulate reverse.cu strings.cpp");
    CHECK(outcome.exit_code == 1);
    CHECK(outcome.err == has("[race]"));
}

TEST_CASE("once checking has cost enough it thins out, says so, and still sees the last block" *
          doctest::skip(is_sanitized)) {
    const Workspace workspace;
    workspace.folder.write("long.cu", R"(__global__ void add(int* data, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] += 1;
}
__global__ void busy(int* data, unsigned x) {
    for (int round = 0; round < 30'000'000; ++round) x = x * x + round;
    *data = x == 12345;
}
int main(int count, char**) {
    const int n = (1 << 20) - 5;
    int* data, last;
    cudaMalloc(&data, n * sizeof(int));
    cudaMemset(data, 0, n * sizeof(int));
    busy<<<1, 1>>>(data, n);
    for (int round = 0; round < 70; ++round) add<<<4096, 256>>>(data, n);
    add<<<4096, 256>>>(data, n + count - 1);
    cudaMemcpy(&last, data + n / 2, sizeof last, cudaMemcpyDeviceToHost);
    printf("%d\n", last);
    cudaFree(data);
})");
    const Outcome right = workspace.type("gpulab emulate long.cu --json out.json");
    CHECK(right.out == "71\n");
    CHECK(right.exit_code == 0);
    CHECK(right.err == has(" of 290817 blocks were checked"));
    CHECK(workspace.report()["checked_blocks"] < workspace.report()["blocks"]);
    const Outcome wrong = workspace.type("gpulab emulate long.cu -- one");
    CHECK(wrong.exit_code == 1);
    CHECK(wrong.err == has("long.cu:3: error: thread 251 of block 4095 reads element 1048571"));
}

TEST_CASE("a late kernel is checked in each shape, whatever has run before it" *
          doctest::skip(is_sanitized)) {
    const Workspace workspace;
    workspace.folder.write("late.cu", R"(__global__ void busy(int* data) {
    unsigned sum = data[0];
    for (int round = 0; round < 40'000'000; ++round) sum = sum * sum + round;
    data[1024 + threadIdx.x] = sum;
}
__global__ void count(int* sums, int per_x, int per_y, int per_z) {
    if (threadIdx.x == 0) sums[blockIdx.x * per_x + blockIdx.y * per_y + blockIdx.z * per_z] += 1;
}
int main(int, char** words) {
    int* sums;
    cudaMalloc(&sums, 1 << 20);
    cudaMemset(sums, 0, 1 << 20);
    busy<<<1, 32>>>(sums);
    for (int threads = 1; threads <= 1000; ++threads) count<<<3, threads>>>(sums, 1, 0, 0);
    const char fault = words[1][0];
    count<<<dim3(40, 30, 4), 1024>>>(sums, fault != 'x', fault != 'y' ? 40 : 0, fault != 'z' ? 1200 : 0);
    count<<<dim3(40, 30, 4), 1024>>>(sums, fault != 'a', 40, 1200);
    cudaFree(sums);
})");
    CHECK(workspace.type("gpulab emulate late.cu -- none").exit_code == 0);
    for (const std::string fault : {"x", "y", "z", "again"}) {
        CAPTURE(fault);
        CHECK(workspace.type("gpulab emulate late.cu --json out.json -- " + fault).exit_code == 1);
        CHECK(workspace.report()["findings"][0]["kind"] == "race");
        CHECK(workspace.report()["findings"][0]["places"][0]["line"] == 7);
    }
}

TEST_CASE("a finding gives a buffer its own name, or none") {
    const Workspace workspace;
    workspace.folder.write("other.c", R"(#include <cuda_runtime.h>
float* from_c(void) { float *e, *f; cudaMalloc((void**)&e, 4); cudaMalloc((void**)&f, 4); return f; })");
    workspace.folder.write("names.cu", R"(#include <stdlib.h>
#define MAKE(x) cudaMalloc((void**)&(x), 4)
extern "C" float* from_c();
__global__ void overrun(float* data) { data[1] = 0; }
float* make() { float* a; cudaMalloc(&a, 4); return a; }
int main(int, char** words) {
    float *b, *c, *d, *g, *h, *rows[2];
    struct { float* at[2]; } s;
    cudaMalloc(&b, 4); cudaMalloc(&c, 4), cudaMallocManaged(reinterpret_cast<void**>(&d), 4);
    MAKE(g); MAKE(s.at[1]);
    cudaMallocAsync( // not &b,
        &h, 4, 0);
    for (int i = 0; i < 2; ++i) cudaMalloc(&rows[i], 4);
    float* all[] = {b, c, d, g, s.at[1], h, from_c(), rows[0], make(), make()};
    overrun<<<1, 1>>>(all[atoi(words[1])]);
})");
    int index = 0;
    for (const std::string name : {"b", "c", "d", "g", "s.at[1]", "h", "f", "", "", ""}) {
        CAPTURE(index);
        workspace.type("gpulab emulate names.cu other.c --json out.json -- " +
                       std::to_string(index++));
        const Json finding = workspace.report()["findings"][0];
        CHECK(finding["kind"] == "out_of_bounds");
        const std::string message = finding["message"];
        CHECK(message == has(name.empty() ? "a device buffer" : "buffer '" + name + "'"));
    }
}

TEST_CASE("every built-in variant that the emulator runs is clean when it is watched") {
    const Run run = run_cases({tree_root() / "share/gpulab/configs/quickstart.yaml", "--device",
                               "emulator", "--sanitize", "racecheck", "--timeout", "10m"});
    CHECK(run.exit_code == 0);
    std::size_t passed = 0;
    for (const Json& result : run.cases) {
        CAPTURE(result["id"]);
        CHECK(result.value("findings", Json::array()) == Json::array());
        passed += result["status"] == "passed" ? 1 : 0;
    }
    CHECK(passed >= 20);
}
