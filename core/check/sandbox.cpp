#include "check/sandbox.h"

#include "check/cache.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "common/shell.h"
#include "process/other_user.h"
#include "process/tool.h"
#include "worker/libraries.h"
#include "worker/protocol.h"

#include <fmt/format.h>

#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

using Paths = std::set<fs::path>;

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
              "CUDA_", "NVCC_", "GPULAB_EMULATOR_", "GPULAB_CUDA_BUILD=", "ASAN_OPTIONS="}) {
            if (std::string_view(*setting).starts_with(start)) {
                words.emplace_back(*setting);
            }
        }
    }
    return words;
}

// A compiler outside /usr, as conda's is, keeps its parts in the folder above its bin/.
Paths system_folders(bool is_on_gpu) {
    Paths folders{"/usr",
                  "/bin",
                  "/sbin",
                  "/lib",
                  "/lib64",
                  "/etc/alternatives",
                  "/etc/ld.so.cache",
                  "/etc/nvcc.profile"};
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

// Not the whole tree, which holds the plugins, and may hold the labs' answers.
Paths files_of_gpulab() {
    const fs::path tree = tree_root();
    Paths files{program_path(), tree / "include/gpulab", tree / "include/gpulab-emulator"};
    for (const fs::path& part : fs::directory_iterator(tree / "lib/gpulab")) {
        if (part.filename() != "plugins") {
            files.insert(part);
        }
    }
    // A build tree links to the headers in the source tree.
    for (const auto& entry : fs::recursive_directory_iterator(tree / "include/gpulab-emulator")) {
        if (entry.is_symlink()) {
            files.insert(entry.path().parent_path() / fs::read_symlink(entry));
        }
    }
    files.merge(needed_libraries({}));
    if (exists(backend_library("cuda"))) {
        files.insert(backend_library("cuda"));
    }
    return files;
}

Paths gpu_devices() {
    Paths devices;
    for (const fs::path& device : fs::directory_iterator("/dev")) {
        if (device.filename().string().starts_with("nvidia") || device.filename() == "dxg") {
            devices.insert(device);
        }
    }
    return devices;
}

Paths existing(std::span<const fs::path> paths) {
    Paths found;
    for (const fs::path& path : paths) {
        std::error_code absent;
        if (fs::path real = fs::canonical(path, absent); !absent) {
            found.insert(std::move(real));
        }
    }
    return found;
}

// What a student's code may and may not open.
struct View {
    Paths system;
    Paths gpulab;
    Paths devices;
    Paths secrets;
    Paths covered; // the secrets and private folders that lie within `system`
};

View view_for(std::span<const Suite* const> suites, std::span<const fs::path> given) {
    const Suite& any = *suites.front();
    std::vector<fs::path> secrets(given.begin(), given.end());
    secrets.push_back(tree_root() / "share/gpulab/labs");
    for (const Plugin& plugin : any.work.catalog.plugins) {
        secrets.push_back(plugin.file);
    }
    for (const Suite* suite : suites) {
        secrets.insert(secrets.end(), suite->work.session.inputs.begin(),
                       suite->work.session.inputs.end());
    }
    View view{system_folders(any.is_on_gpu()), files_of_gpulab(),
              any.is_on_gpu() ? gpu_devices() : Paths(), existing(secrets)};
    secrets.insert(secrets.end(),
                   {environment_variable("HOME"), cache_folder(), tree_root() / "share/gpulab",
                    tree_root() / "lib/gpulab/plugins"});
    for (const fs::path& path : existing(secrets)) {
        if (is_within_any(path, view.system) && !is_within_any(path, view.covered)) {
            view.covered.insert(path);
        }
    }
    return view;
}

void add_each(Words& words, const char* option, const Paths& paths) {
    for (const fs::path& path : paths) {
        words.insert(words.end(), {option, path});
    }
}

Words bubblewrap_command(const View& view) {
    const auto program = find_program("bwrap");
    if (!program) {
        throw MachineError("it is not installed");
    }
    Words words{*program,        "--unshare-all", "--die-with-parent",
                "--new-session", "--cap-drop",    "ALL",
                "--proc",        "/proc",         "--dev",
                "/dev",          "--tmpfs",       "/tmp"};
    for (const fs::path& device : view.devices) {
        words.insert(words.end(), {"--dev-bind", device, device});
    }
    for (const fs::path& folder : view.system) {
        words.insert(words.end(), {"--ro-bind-try", folder, folder});
    }
    for (const fs::path& path : view.covered) {
        const Words cover =
            fs::is_directory(path) ? Words{"--tmpfs", path} : Words{"--ro-bind", "/dev/null", path};
        words.insert(words.end(), cover.begin(), cover.end());
    }
    Paths shown;
    for (const fs::path& file : view.gpulab) {
        if (!is_within_any(file, shown) &&
            (!is_within_any(file, view.system) || is_within_any(file, view.covered))) {
            words.insert(words.end(), {"--ro-bind-try", file, file});
            shown.insert(file);
        }
    }
    return words;
}

Words landlock_command(const View& view) {
    Words words{program_path(), "confine"};
    add_each(words, "--read", view.system);
    add_each(words, "--read", view.gpulab);
    add_each(words, "--device", view.devices);
    add_each(words, "--hide", view.covered);
    return words;
}

Words other_user_command(const View& view) {
    Words words{program_path(), "confine", "--other-user"};
    add_each(words, "--hide", view.secrets);
    return words;
}

void require_working(const Sandbox& sandbox, const Suite& suite) {
    const TemporaryFolder folder = scratch_folder();
    const auto confined = [&] { return confine({sandbox}, folder.path(), Access::read); };
    // This run has the sandbox's own words for what is wrong, with nothing around them.
    if (const ToolRun run = run_tool({program_path(), "--version"}, device_timeout, confined());
        !run.succeeded()) {
        throw MachineError(std::string(trim(run.output)));
    }
    DeviceWorker worker(suite.choice.devices.front(), suite.work.catalog, confined());
    if (const auto fault = worker.try_device()) {
        throw MachineError(*fault);
    }
}

} // namespace

Sandbox open_sandbox(std::span<const Suite* const> suites, std::span<const fs::path> secrets) {
    using Kind = Sandbox::Kind;
    const View view = view_for(suites, secrets);
    std::string reasons;
    for (const auto& [kind, name, command_for] :
         {std::tuple{Kind::bubblewrap, "bubblewrap", &bubblewrap_command},
          std::tuple{Kind::landlock, "Landlock", &landlock_command},
          std::tuple{Kind::other_user, "another user", &other_user_command}}) {
        try {
            Sandbox sandbox{kind, with_clean_environment()};
            std::ranges::copy(command_for(view), std::back_inserter(sandbox.command));
            require_working(sandbox, *suites.front());
            return sandbox;
        } catch (const MachineError& error) {
            reasons += fmt::format("\n  {}: {}", name, error.what());
        }
    }
    throw MachineError(reasons + '\n');
}

Confinement confine(const ClassRules& rules, const fs::path& folder, Access access) {
    const Words& command = rules.sandbox.command;
    Confinement confinement{command, rules.sandbox.kind == Sandbox::Kind::bubblewrap, rules.memory};
    confinement.folder = access == Access::write ? folder : "";
    Words& words = confinement.wrapper;
    if (rules.sandbox.empty()) {
        return confinement;
    }
    if (rules.sandbox.kind == Sandbox::Kind::other_user && access == Access::write) {
        confinement.user = other_user_for(folder);
    }
    if (!confinement.is_bubblewrap) {
        words.insert(words.end(),
                     {access == Access::write ? "--build-in" : "--run-in", folder, "--"});
        return confinement;
    }
    words.insert(words.end(), {access == Access::write ? "--bind" : "--ro-bind", folder, folder});
    // Only /tmp stays writable, because its files count toward the limit on memory.
    for (std::size_t i = 1; i < command.size(); ++i) {
        if (command[i - 1] == "--tmpfs" && command[i] != "/tmp") {
            words.insert(words.end(), {"--remount-ro", command[i]});
        }
    }
    words.insert(words.end(), {"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"});
    return confinement;
}

} // namespace gpulab::host
