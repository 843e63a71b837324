#include "worker/cuda_build.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "process/nvcc.h"
#include "process/tool.h"

#include <cores.h>
#include <fmt/format.h>
#include <temporary_folder.h>

#include <deque>
#include <future>
#include <mutex>
#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes nvcc_limit{20};

std::set<double> capabilities_of_gpus() {
    const auto program = find_program("nvidia-smi");
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    std::set<double> capabilities;
    if (program && (visible == nullptr || *visible != 0)) {
        std::istringstream words(
            run_tool({*program, "--query-gpu=compute_cap", "--format=csv,noheader"}, nvcc_limit)
                .output);
        for (double capability = 0; words >> capability;) {
            capabilities.insert(capability);
        }
    }
    if (capabilities.empty()) {
        throw MachineError("nvidia-smi is absent, or shows no GPU");
    }
    return capabilities;
}

// nvcc, and the flags for a shared object that runs on this machine's GPUs.
const std::vector<std::string>& nvcc_for_gpus() {
    static const std::vector<std::string> command = [] {
        const std::set<double> capabilities = capabilities_of_gpus();
        std::vector<std::string> words{find_nvcc(),
                                       "-std=c++20",
                                       "-O2",
                                       "-lineinfo",
                                       "-w",
                                       "-shared",
                                       "--expt-relaxed-constexpr",
                                       "-Wno-deprecated-gpu-targets",
                                       "-Xcompiler=-fPIC,-fvisibility=hidden",
                                       "-I",
                                       tree_root() / "include"};
        for (const double capability : capabilities) {
            std::string code = nvcc_architecture(words.front(), capability);
            code += code == "sm_90" ? "a" : ""; // for wgmma
            words.push_back(
                fmt::format("-gencode=arch=compute{},code={}", code.substr(code.find('_')), code));
        }
        return words;
    }();
    return command;
}

fs::path cuda_build_folder() {
    std::set<std::string> parts{file_stamp(program_path()), file_stamp(nvcc_for_gpus().front()),
                                join_words(nvcc_for_gpus())};
    for (const fs::path& file : fs::directory_iterator(tree_root() / "lib/gpulab/plugins")) {
        parts.insert(file.extension() == ".sources" ? file_stamp(file) : "");
    }
    const std::string key = join_words(std::vector(parts.begin(), parts.end()));
    return cache_folder() / fmt::format("cuda-{:x}", std::hash<std::string>{}(key));
}

// The output appears whole, since other processes may be looking for it.
void compile_for_gpus(const std::vector<std::string>& inputs, const fs::path& output) {
    const TemporaryFolder scratch(output.parent_path());
    std::vector<std::string> command = nvcc_for_gpus();
    command.insert(command.end(), inputs.begin(), inputs.end());
    command.insert(command.end(), {"-o", scratch.path() / "built.so"});
    if (const ToolRun run = run_tool(std::move(command), nvcc_limit); !run.succeeded()) {
        throw MachineError(
            fmt::format("nvcc cannot build {}; it must be from CUDA 12 or later:\n{}",
                        output.filename().string(), trim(run.output)));
    }
    fs::rename(scratch.path() / "built.so", output);
}

void build_variant(const fs::path& archive, const std::string& variant, const fs::path& output) {
    const TemporaryFolder folder(output.parent_path());
    const ToolRun unpacked =
        run_tool({find_program("tar").value_or("/bin/tar"), "-xzf", archive, "-C", folder.path()},
                 nvcc_limit);
    if (!unpacked.succeeded()) {
        throw MachineError(fmt::format("cannot unpack {}: {}", archive.string(), unpacked.output));
    }
    fs::path source = folder.path() / "variants" / (variant + ".cu");
    source = exists(source) ? source : folder.path() / "peers" / source.filename();
    if (!exists(source)) {
        return; // a peer on the CPU
    }
    const std::string text = read_file(source);
    write_atomically(source, text + R"(
#include <gpulab/guarded_solve.h>
void gpulab_module_solve(const gpulab_variant_services* services, const void* problem) {
    gpulab::detail::services = services;
    gpulab::detail::guarded_solve(solve, *static_cast<const Problem*>(problem));
}
)");
    std::vector<std::string> inputs{source, "-I", folder.path()};
    for (const char* library : {"cublas", "cusolver"}) {
        if (text.find(library) != std::string::npos) {
            inputs.push_back(fmt::format("-l{}", library));
        }
    }
    compile_for_gpus(inputs, output);
}

} // namespace

void build_cuda_backend() {
    const fs::path sources = tree_root() / "share/gpulab/cuda-backend";
    if (!exists(sources)) {
        throw MachineError("this gpulab was made for the emulator only");
    }
    const fs::path folder = cuda_build_folder();
    const fs::path backend = folder / "libgpulab_cuda.so";
    create_folder(folder);
    std::error_code read_only;
    fs::last_write_time(folder, fs::file_time_type::clock::now(), read_only); // still in use
    if (!exists(backend)) {
        fmt::print(stderr,
                   "Building gpulab's part for this GPU with nvcc, which is needed only once.\n");
        std::vector<std::string> inputs{"-I", sources, "-I", sources / "backend", "-ldl"};
        for (const fs::path& file : fs::directory_iterator(sources / "cuda")) {
            if (file.extension() == ".cpp" || file.extension() == ".cu") {
                inputs.push_back(file);
            }
        }
        compile_for_gpus(inputs, backend);
    }
    setenv(cuda_build_variable, folder.c_str(), 1);
}

bool lacks_gpu_variants() {
    const fs::path root = tree_root();
    return !exists(root / "lib/gpulab/libgpulab_cuda.so") &&
           std::ranges::none_of(
               fs::directory_iterator(root / "lib/gpulab/plugins"),
               [](const fs::path& file) { return file.extension() == ".sources"; });
}

void build_missing_variants(const Catalog& catalog, std::span<const Case> cases) {
    const fs::path folder = environment_variable(cuda_build_variable);
    if (folder.empty()) {
        return;
    }
    static std::mutex mutex; // each GPU has a thread
    static std::set<fs::path> tried;
    const std::scoped_lock lock(mutex);
    std::deque<std::future<void>> running;
    const auto finish_one = [&] {
        try {
            running.front().get();
        } catch (const MachineError& error) {
            fmt::print(stderr, "gpulab: {}\n", error.what());
        }
        running.pop_front();
    };
    for (const Case& one : cases) {
        const Plugin* plugin = catalog.find_plugin(one.lab, "cuda");
        const fs::path output = folder / fmt::format("{}.{}.so", one.lab, one.variant);
        if (plugin == nullptr || one.role == Role::cpu_peer || !tried.insert(output).second) {
            continue;
        }
        const fs::path archive = fs::path(plugin->file).replace_extension(".sources");
        if (exists(archive) && !exists(output)) {
            if (running.size() == usable_cores()) {
                finish_one();
            }
            fmt::print(stderr, "Building {}/{} for this GPU.\n", one.lab, one.variant);
            running.push_back(
                std::async(std::launch::async, build_variant, archive, one.variant, output));
        }
    }
    while (!running.empty()) {
        finish_one();
    }
}

} // namespace gpulab::host
