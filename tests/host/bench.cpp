#include "bench.h"

#include <algorithm>
#include <fstream>
#include <thread>

namespace gpulab::test {

namespace {

namespace fs = std::filesystem;

template <class Condition>
bool eventually(Condition condition) {
    for (int attempt = 0; attempt < 6000 && !condition(); ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return condition();
}

// In a container, nobody may reap an orphan.
bool is_alive(const LogLine& line) {
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(line.process) + "/stat"), status);
    return !status.empty() && status.find(") Z ") == std::string::npos;
}

} // namespace

fs::path host_files() {
    return tree_root() / "libexec/gpulab/tests/host";
}

std::vector<std::string> Finished::answers() const {
    std::vector<std::string> lines;
    for (const Json& one : cases()) {
        lines.push_back(Json{one.at("id"), one.at("status"), one.at("values")}.dump());
    }
    return lines;
}

Bench::Bench() : surroundings_{path(), {}} {
    set("GPULAB_PLUGIN_PATH=" + (host_files() / "faulty").string());
    set("FAULTY_LOG=" + (path() / "log").string());
}

void Bench::pretend_gpus(const std::string& gpus) {
    const fs::path tree = path() / "tree";
    if (!fs::exists(tree)) {
        fs::create_directories(tree / "bin");
        fs::create_directories(tree / "lib/gpulab/plugins");
        fs::create_directory_symlink(tree_root() / "share", tree / "share");
        fs::copy_file(gpulab_program(), program_ = tree / "bin/gpulab");
        for (const fs::path& library : {tree_root() / "lib/gpulab/libgpulab_emulator.so",
                                        host_files() / "stand_in/libgpulab_cuda.so"}) {
            fs::create_symlink(library, tree / "lib/gpulab" / library.filename());
        }
        for (const fs::path& plugin : {host_files() / "faulty/faulty.emulator.so",
                                       host_files() / "stand_in/faulty.cuda.so"}) {
            fs::copy_file(plugin, tree / "lib/gpulab/plugins" / plugin.filename());
        }
    }
    set("GPULAB_PLUGIN_PATH=");
    set("STAND_IN_GPUS=" + gpus);
}

void Bench::write_sweep(const std::string& variants, int count, int pause_ms) const {
    write("s.yaml", "runs:\n  - lab: faulty\n    variants: [" + variants +
                        "]\n    params:\n      n: {from: 1, to: " + std::to_string(count) +
                        ", step: 1}\n" +
                        (pause_ms > 0 ? "      pause_ms: " + std::to_string(pause_ms) : ""));
}

Process Bench::start(const std::string& arguments, const std::string& before) const {
    return Process({"sh", "-c", before + "\nexec \"$0\" " + arguments, program_}, surroundings_);
}

Finished Bench::gpulab(const std::string& arguments, const std::string& out,
                       const std::string& before) const {
    Finished finished;
    static_cast<Outcome&>(finished) =
        start(out.empty() ? arguments : arguments + " --out " + out, before).wait();
    if (const fs::path file = path() / out / "results.json"; fs::exists(file)) {
        finished.results = Json::parse(read_file(file));
    }
    return finished;
}

Finished Bench::run(const std::string& arguments, const std::string& out) const {
    return gpulab("run --device emulator " + arguments, out);
}

std::vector<LogLine> Bench::log() const {
    std::ifstream file(path() / "log");
    std::vector<LogLine> lines;
    for (LogLine line; file >> line.process >> line.variant >> line.n;) {
        lines.push_back(line);
    }
    return lines;
}

void Bench::wait_for_log(std::size_t lines) const {
    REQUIRE(eventually([&] { return log().size() >= lines; }));
}

bool Bench::logged_processes_are_gone() const {
    return eventually([&] { return std::ranges::none_of(log(), is_alive); });
}

} // namespace gpulab::test
