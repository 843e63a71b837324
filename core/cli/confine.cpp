// The hidden command that stands in for bubblewrap: it gives up rights, and becomes a program.
#include "cli/commands.h"
#include "process/landlock.h"
#include "process/other_user.h"
#include "process/system_calls.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <linux/capability.h>
#include <start_process.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

void require_call(long result, const char* what) {
    if (result < 0) {
        throw MachineError(fmt::format("cannot {}: {}", what, errno_text()));
    }
}

std::vector<fs::path> paths_after(const CommandLine& line, const char* option) {
    const std::vector<std::string> words = line.values(option);
    return {words.begin(), words.end()};
}

void enter_landlock(const CommandLine& line, const fs::path& folder, bool may_write) {
    const Landlock landlock;
    const std::vector<fs::path> hidden = paths_after(line, "hide");
    for (const fs::path& path : paths_after(line, "read")) {
        landlock.allow_reading(path, hidden);
    }
    // Not all of /proc, which has other processes' command lines.
    for (const char* path : {"/proc/cpuinfo", "/proc/meminfo", "/proc/devices", "/proc/modules",
                             "/proc/driver", "/proc/sys/vm", "/dev/urandom", "/dev/random"}) {
        landlock.allow_reading(path);
    }
    // Linux makes that folder anew, without its rule, once nothing has it open.
    require_call(open("/proc/self", O_PATH), "open /proc/self");
    std::vector<fs::path> devices = paths_after(line, "device");
    devices.insert(devices.end(), {"/dev/null", "/dev/zero", "/proc/self"});
    for (const fs::path& path : devices) {
        landlock.allow_updating(path);
    }
    if (may_write) {
        landlock.allow_everything(folder);
    } else {
        landlock.allow_reading(folder);
    }
    landlock.enforce();

    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
    require_call(syscall(SYS_capset, &header, none.data()), "give up root's powers");
}

void become_other_user(const CommandLine& line, const fs::path& folder, bool may_write) {
    if (geteuid() != 0) {
        throw MachineError("only root can run a program as another user");
    }
    const uid_t id = other_user_for(folder);
    const auto share = [&](const fs::path& path) {
        require_call(lchown(path.c_str(), -1, id), "give files to another user");
        const fs::perms write = may_write ? fs::perms::group_write : fs::perms::none;
        permissions(path, fs::perms::group_read | fs::perms::group_exec | write,
                    fs::perm_options::add);
    };
    share(folder);
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (!entry.is_symlink()) {
            share(entry);
        }
    }
    require_call(setgroups(0, nullptr) | setgid(id) | setuid(id), "become another user");
    for (const fs::path& secret : paths_after(line, "hide")) {
        if (access(secret.c_str(), R_OK) == 0 || access((secret / ".").c_str(), X_OK) == 0) {
            throw MachineError(fmt::format("every user may read {0}; 'chmod o-rwx {0}' stops that",
                                           secret.string()));
        }
    }
    if (access(folder.c_str(), X_OK) != 0) {
        throw MachineError(fmt::format("other users cannot reach {}; set XDG_CACHE_HOME to a "
                                       "folder that they can, such as /tmp/gpulab-cache",
                                       folder.parent_path().string()));
    }
}

ExitCode confine_program(const CommandLine& line) {
    const bool may_write = line.has("build-in");
    const fs::path folder = line.value(may_write ? "build-in" : "run-in").value_or("");
    std::vector<std::string> command = line.operands;
    if (folder.empty() || command.empty()) {
        throw UsageError("gpulab confines programs itself; see 'gpulab --help'");
    }
    require_call(chdir(folder.c_str()), "enter the solution's folder");
    setenv("TMPDIR", folder.c_str(), 1);
    // Orphans stay among the descendants, whose number and memory are limited.
    require_call(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "adopt orphans");
    require_call(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up gaining rights");
    const bool is_other_user = line.has("other-user");
    (is_other_user ? become_other_user : enter_landlock)(line, folder, may_write);
    // Any user may leave a file in /tmp. Landlock needs no help, and CUDA opens files as if to
    // create them.
    restrict_system_calls(may_write || !is_other_user);

    execv(command.front().c_str(), as_c_strings(command).data());
    throw MachineError(fmt::format("cannot start {}: {}", command.front(), errno_text()));
}

} // namespace

Command confine_command() {
    return {"confine",
            "-- PROGRAM...",
            "",
            {{"build-in", "DIR", "the program's own folder, which it may write"},
             {"run-in", "DIR", "the same, but it may write no file at all"},
             {"other-user", "", "rely on files' permissions, and not on Landlock"},
             {"read", "PATH", "what Landlock lets it read", true},
             {"device", "PATH", "what Landlock lets it read and write", true},
             {"hide", "PATH", "what it must not read", true}},
            confine_program};
}

} // namespace gpulab::host
