// Valid CUDA that the emulator lacks is a gap, and a mistake is not.
#include "builds.h"

#include <fnmatch.h>

#include <regex>
#include <set>

using namespace gpulab::test;

namespace {

namespace fs = std::filesystem;

const fs::path toolkit = "/usr/local/cuda-13.0/include";

// Without nvcc, so that the table decides.
Json built_without_nvcc(const std::string& top, const std::string& body = "",
                        const std::string& setting = "LANGUAGE=de") {
    return build_solution(TempDir(), top, body, "emulator", {"CUDACXX=no-such-nvcc", setting});
}

void check_gap(const Json& build, int line, const std::string& subject) {
    INFO(build.dump());
    const std::string gap = build["gap"];
    CHECK(gap.starts_with("mine.cu:" + std::to_string(line) + ": "));
    CHECK(gap == has(subject));
    CHECK(build["module"] == "");
}

// The words of C or C++ that start with "cuda" and a capital, and are followed by `next`.
std::set<std::string> runtime_names(std::string text, const std::string& next = "") {
    for (std::size_t open = 0; (open = text.find("/*", open)) != std::string::npos;) {
        const std::size_t close = text.find("*/", open);
        text.replace(open, close + 2 - open, close + 2 - open, ' ');
    }
    std::set<std::string> names;
    for (std::size_t at = 0; (at = text.find("cuda", at + 1)) != std::string::npos;) {
        const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        std::size_t end = at;
        while (in_word(text[end])) {
            ++end;
        }
        if (!in_word(text[at - 1]) && std::isupper(text[at + 4]) != 0 &&
            text.compare(end, next.size(), next) == 0) {
            names.insert(text.substr(at, end - at));
        }
    }
    return names;
}

bool is_in_table(const std::string& name) {
    static const std::string table =
        read_file(tree_root() / "include/gpulab-emulator/emulator/unsupported.txt");
    std::istringstream lines(table);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line.starts_with('#') || line.starts_with('[') ? "" : line);
        for (std::string pattern; words >> pattern;) {
            if (fnmatch(pattern.c_str(), name.c_str(), FNM_EXTMATCH) == 0) {
                return true;
            }
        }
    }
    return false;
}

Outcome run_driver(const TempDir& folder, Arguments arguments) {
    arguments.insert(arguments.begin(), tree_root() / "lib/gpulab/gpulab-emulator-cc");
    return run_program(arguments, {folder.path(), {}});
}

} // namespace

TEST_CASE("a header that the emulator lacks is a gap, whether or not the machine has it") {
    for (const std::string header : {"cufft.h", "npp.h", "cuda_fp4.h"}) {
        check_gap(built_without_nvcc("#include <" + header + ">"), 1, header);
    }
    check_gap(built_without_nvcc("#ifdef __CUDA_ARCH__\n#include \"nvjpeg.h\"\n#endif"), 2,
              "nvjpeg.h");
}

TEST_CASE("a name that the emulator lacks is a gap") {
    check_gap(built_without_nvcc("#include <cuda.h>", "cuArrayDestroy(0);"), 2, "cuArrayDestroy");
    check_gap(built_without_nvcc("#define BEST __vibmax_s32\n__device__ int f(bool* b) {\n"
                                 "return BEST(1, 2, b); }"),
              3, "__vibmax_s32");
    check_gap(built_without_nvcc("#include <cublas_v2.h>", "(void)cublasSgemm_64;"), 2, "cuBLAS");
}

TEST_CASE("no header comes from a toolkit, even one that is on the path") {
    SKIP_FOR_LACK(hardware_or_data, exists(toolkit), "no CUDA Toolkit 13.0");
    const TempDir folder;
    folder.write("mine.cu", "#include <cuda_fp16.h>\n#include <cooperative_groups.h>\n"
                            "#include <cuda/std/array>\n#include <curand_kernel.h>\n");
    const Outcome listed =
        run_driver(folder, {"mine.cu", "-M", "-I", toolkit, "-I", toolkit / "cccl"});
    REQUIRE_MESSAGE(listed.exit_code == 0, listed.err);
    CHECK(listed.out == has("gpulab-emulator/cuda_fp16.h"));
    CHECK(listed.out != has("/usr/local/"));
}

TEST_CASE("a misspelt name or header is the student's error") {
    for (const auto& [top, body] :
         {std::pair("", "cudaMaloc(&p.x, 4);"),
          {"#include <cuda_runtim.h>", ""},
          {"#include <cub/block/block_reduse.cuh>", ""},
          {"#include <cub/block/block_reduce.cuh>", "cub::BlockReduse<int, 32> sum;"},
          {"int num_clusters = 2;", "p.x[num_clusters] = mistake;"},
          {"__device__ int f() { return __shfl(1, 0); }", ""}}) {
        const Json build = built_without_nvcc(top, body);
        INFO(build.dump());
        CHECK(build["module"] == "");
        CHECK(build["gap"] == "");
    }
}

TEST_CASE("what only nvcc can build is a gap, although no table lists it") {
    SKIP_UNLESS(is_installed("nvcc"), "nvcc is not installed");
    const std::string wide =
        "struct alignas(16) Pair { long a, b; };\n__global__ void k(Pair* p) {\n";
    check_gap(build_solution(TempDir(), wide + "atomicExch(p, p[1]); }", ""), 3, "nvcc");
    CHECK(build_solution(TempDir(), wide + "atomicExch(p); }", "")["gap"] == "");
}

TEST_CASE("a call that needs a GPU builds, and is reported where it runs") {
    const TempDir folder;
    folder.write("calls.cu",
                 R"(__global__ void k(float2* sum) { atomicAdd(sum, make_float2(1, 2)); }
int main() {
    cudaIpcMemHandle_t handle;
    cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
    cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticEvent};
    const cudaLaunchConfig_t config = {2, 3, 0, nullptr, &attribute, 1};
    float2* sum;
    cudaMallocManaged(&sum, sizeof *sum);
    *sum = {0, 0};
    printf("%d", cudaIpcGetMemHandle(&handle, sum) == cudaErrorNotSupported);
    cudaGraphNodeSetParams(nullptr, &node);
    cudaLaunchKernelEx(&config, k, sum);
    attribute.id = cudaLaunchAttributeIgnore;
    cudaLaunchKernelEx(&config, k, sum);
    cudaDeviceSynchronize();
    printf(" %g %g", sum->x, sum->y);
    cudaFree(sum);
})");
    const Outcome built = run_driver(folder, {"calls.cu", "-o", "calls"});
    REQUIRE_MESSAGE(built.exit_code == 0, built.err);
    const Outcome run =
        run_program({folder / "calls"}, {folder.path(), {"GPULAB_FINDINGS=findings.json"}});
    CHECK(run.out == "1 6 12");
    CHECK(run.exit_code == 1);
    std::vector<int> lines;
    const Json report = Json::parse(read_file(folder / "findings.json"));
    for (const Json& finding : report["findings"]) {
        CHECK(finding["kind"] == "unsupported");
        lines.push_back(finding["places"][0]["line"]);
    }
    CHECK(lines == std::vector{10, 11, 12});
}

TEST_CASE("every function of CUDA 13.0's runtime links, and its other names exist or are gaps") {
    SKIP_FOR_LACK(hardware_or_data, exists(toolkit), "no CUDA Toolkit 13.0");
    std::set<std::string> functions;
    std::istringstream lines(read_file(toolkit / "cuda_runtime_api.h"));
    for (std::string line; std::getline(lines, line);) {
        if (line.find("extern __") != std::string::npos) {
            functions.merge(runtime_names(line, "("));
        }
    }
    CHECK(functions.size() == 310);
    std::string program = "#include <cuda_runtime_api.h>\nvoid* all[] = {";
    for (const std::string& function : functions) {
        program += "(void*)" + function + ",\n";
    }
    const TempDir folder;
    folder.write("all.c", program + "};\nint main(void) {}\n");
    const Outcome built = run_driver(folder, {"all.c", "-o", "all"});
    CHECK_MESSAGE(built.exit_code == 0, built.err);

    folder.write("empty.cu", "");
    const std::set<std::string> own =
        runtime_names(run_driver(folder, {"empty.cu", "-E", "-Xcompiler=-dD"}).out);
    for (const char* header : {"driver_types.h", "texture_types.h", "surface_types.h",
                               "library_types.h", "channel_descriptor.h", "cuda_runtime.h"}) {
        for (const std::string& name : runtime_names(read_file(toolkit / header))) {
            const bool is_internal =
                std::regex_search(name, std::regex("_(st|enum|ptsz)$|CGScope"));
            CHECK_MESSAGE((is_internal || own.contains(name) || is_in_table(name)), name);
        }
    }
}

TEST_CASE("every public header of CUDA 13.0 is the emulator's own or a known gap") {
    SKIP_FOR_LACK(hardware_or_data, exists(toolkit), "no CUDA Toolkit 13.0");
    const fs::path own = tree_root() / "include/gpulab-emulator";
    std::vector<fs::path> roots(fs::directory_iterator(own / "libraries"), {});
    for (fs::path& root : roots) {
        root /= "include";
    }
    roots.insert(roots.end(), {own, own / "cccl"});
    for (const std::string part :
         {"", "cooperative_groups", "crt", "nvtx3", "cccl/cuda", "cccl/cuda/std", "cccl/cub",
          "cccl/cub/block", "cccl/cub/warp", "cccl/cub/device", "cccl/cub/iterator",
          "cccl/cub/thread", "cccl/thrust", "cccl/thrust/iterator"}) {
        for (const auto& file : fs::directory_iterator(toolkit / part)) {
            const fs::path name = file.path().lexically_relative(
                part.starts_with("cccl") ? toolkit / "cccl" : toolkit);
            const bool is_own = std::ranges::any_of(
                roots, [&](const fs::path& root) { return exists(root / name); });
            CHECK_MESSAGE(
                (file.is_directory() || is_own || (!part.starts_with("cccl") && is_in_table(name))),
                name.string());
        }
    }
}
