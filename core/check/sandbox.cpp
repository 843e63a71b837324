#include "check/sandbox.h"

#include "check/cache.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "process/libraries.h"
#include "process/tool.h"

#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

using Paths = std::set<fs::path>;

bool is_within(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(path, folder).in2 == folder.end();
}

bool is_within_any(const fs::path& path, const Paths& folders) {
    return std::ranges::any_of(folders, [&](auto& folder) { return is_within(path, folder); });
}

// The rest of the environment may hold passwords. bubblewrap must not have it either, because its
// own can be read from inside.
std::vector<std::string> with_clean_environment() {
    std::vector<std::string> words{"/usr/bin/env", "-i", "HOME=/tmp", "LC_ALL=C"};
    for (char** setting = environ; *setting != nullptr; ++setting) {
        for (const char* start :
             {"PATH=", "LD_LIBRARY_PATH=", "LIBRARY_PATH=", "CPATH=", "CPLUS_INCLUDE_PATH=", "CXX=",
              "CUDA_", "NVCC_", "GPULAB_EMULATOR_", "ASAN_OPTIONS="}) {
            if (std::string_view(*setting).starts_with(start)) {
                words.emplace_back(*setting);
            }
        }
    }
    return words;
}

// A compiler outside /usr, as conda's is, keeps its parts in the folder above its bin/.
Paths system_folders(bool is_on_gpu) {
    Paths folders{
        "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"};
    std::istringstream names("c++ " + environment_variable("CXX") + " " +
                             (is_on_gpu ? "nvcc " + environment_variable("CUDACXX") + " " +
                                              environment_variable("NVCC_CCBIN")
                                        : ""));
    for (std::string name; names >> name;) {
        if (const auto program = name == "nvcc" ? find_cuda_program(name) : find_program(name)) {
            const fs::path prefix = fs::canonical(*program).parent_path().parent_path();
            if (prefix != "/" && !is_within_any(prefix, folders)) {
                folders.insert(prefix);
            }
        }
    }
    if (is_on_gpu) {
        folders.insert("/sys");
    }
    return folders;
}

// Not the whole tree, which may hold the labs' answers.
Paths files_of_gpulab(std::span<const Suite* const> suites) {
    const fs::path tree = tree_root();
    Paths files{program_path(), tree / "lib/gpulab", tree / "include/gpulab",
                tree / "include/gpulab-emulator"};
    // A build tree links to the headers in the source tree.
    for (const auto& entry : fs::recursive_directory_iterator(tree / "include/gpulab-emulator")) {
        if (entry.is_symlink()) {
            files.insert(entry.path().parent_path() / fs::read_symlink(entry));
        }
    }
    std::vector<fs::path> programs{program_path(), backend_library("emulator")};
    for (const Suite* suite : suites) {
        files.insert(suite->work.session.inputs.begin(), suite->work.session.inputs.end());
        for (const Plugin& plugin : suite->work.catalog.plugins) {
            if (plugin.lab == suite->cases().front().lab) {
                programs.push_back(plugin.file);
            }
        }
    }
    files.insert(programs.begin(), programs.end());
    files.merge(needed_libraries(programs));
    return files;
}

void add_gpu_devices(std::vector<std::string>& words) {
    for (const fs::path& device : fs::directory_iterator("/dev")) {
        if (device.filename().string().starts_with("nvidia") || device.filename() == "dxg") {
            words.insert(words.end(), {"--dev-bind", device, device});
        }
    }
}

std::vector<std::string> bubblewrap_command(const std::string& program,
                                            std::span<const Suite* const> suites,
                                            std::span<const fs::path> secrets) {
    std::vector<std::string> words = with_clean_environment();
    words.insert(words.end(),
                 {program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop",
                  "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"});
    const bool is_on_gpu = suites.front()->is_on_gpu();
    if (is_on_gpu) {
        add_gpu_devices(words);
    }
    const Paths system = system_folders(is_on_gpu);
    for (const fs::path& folder : system) {
        words.insert(words.end(), {"--ro-bind-try", folder, folder});
    }
    std::vector<fs::path> hidden(secrets.begin(), secrets.end());
    hidden.insert(hidden.end(),
                  {environment_variable("HOME"), cache_folder(), tree_root() / "share/gpulab"});
    Paths covered;
    for (const fs::path& secret : hidden) {
        std::error_code absent;
        const fs::path real = fs::canonical(secret, absent);
        if (!absent && is_within_any(real, system)) {
            covered.insert(real);
        }
    }
    for (const fs::path& path : covered) {
        words.insert(words.end(),
                     fs::is_directory(path)
                         ? std::initializer_list<std::string>{"--tmpfs", path}
                         : std::initializer_list<std::string>{"--ro-bind", "/dev/null", path});
    }
    Paths shown;
    for (const fs::path& file : files_of_gpulab(suites)) {
        if (!is_within_any(file, shown) &&
            (!is_within_any(file, system) || is_within_any(file, covered))) {
            words.insert(words.end(), {"--ro-bind-try", file, file});
            shown.insert(file);
        }
    }
    return words;
}

} // namespace

std::vector<std::string> open_sandbox(std::span<const Suite* const> suites,
                                      std::span<const fs::path> secrets) {
    const auto program = find_program("bwrap");
    if (!program) {
        throw MachineError("bubblewrap (bwrap) is not installed");
    }
    const ClassRules rules{bubblewrap_command(*program, suites, secrets)};
    const TemporaryFolder folder = scratch_folder();
    const Suite& suite = *suites.front();
    DeviceWorker worker(suite.choice.devices.front(), suite.work.catalog,
                        confine(rules, folder.path(), Access::read));
    try {
        if (const auto fault = worker.try_device()) {
            throw MachineError(*fault);
        }
    } catch (const MachineError& error) {
        throw MachineError(std::string("bubblewrap does not work here: ") + error.what());
    }
    return rules.sandbox;
}

Confinement confine(const ClassRules& rules, const fs::path& folder, Access access) {
    Confinement confinement{rules.sandbox, !rules.sandbox.empty(), rules.memory};
    if (!confinement.is_sandboxed) {
        return confinement;
    }
    std::vector<std::string>& words = confinement.wrapper;
    words.insert(words.end(), {access == Access::write ? "--bind" : "--ro-bind", folder, folder});
    // Only /tmp stays writable, because its files count toward the limit on memory.
    for (std::size_t i = 1; i < rules.sandbox.size(); ++i) {
        if (rules.sandbox[i - 1] == "--tmpfs" && rules.sandbox[i] != "/tmp") {
            words.insert(words.end(), {"--remount-ro", rules.sandbox[i]});
        }
    }
    words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"});
    return confinement;
}

} // namespace gpulab::host
