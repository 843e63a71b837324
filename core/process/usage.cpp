#include "process/usage.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace gpulab::host {

namespace {

std::filesystem::path folder_of(pid_t process) {
    return "/proc/" + std::to_string(process);
}

// A process may end at any moment, and then has none.
std::vector<std::filesystem::path> thread_folders(pid_t process) {
    std::vector<std::filesystem::path> folders;
    std::error_code error;
    std::filesystem::directory_iterator thread(folder_of(process) / "task", error);
    for (; !error && thread != end(thread); thread.increment(error)) {
        folders.push_back(thread->path());
    }
    return folders;
}

// The fields of `stat` that follow the name in brackets. See proc(5).
struct ProcessStat {
    char state = 0;
    std::uint64_t ticks = 0;
    std::uint64_t pages = 0;
};

ProcessStat read_stat(const std::filesystem::path& folder) {
    std::string text;
    std::getline(std::ifstream(folder / "stat"), text, '\0');
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    ProcessStat stat;
    fields >> stat.state;
    std::int64_t value = 0;
    for (int field = 4; field <= 24 && fields >> value; ++field) {
        stat.ticks += field >= 14 && field <= 17 ? value : 0;
        stat.pages += field == 24 ? value : 0;
    }
    return stat;
}

} // namespace

std::vector<pid_t> with_descendants(pid_t process, std::size_t most) {
    std::vector<pid_t> found{process};
    for (std::size_t next = 0; next < found.size() && found.size() < most; ++next) {
        for (const auto& thread : thread_folders(found[next])) {
            std::ifstream children(thread / "children");
            for (pid_t child = 0; found.size() < most && children >> child;) {
                found.push_back(child);
            }
        }
    }
    return found;
}

std::chrono::nanoseconds cpu_time(std::span<const pid_t> processes) {
    const auto tick = std::chrono::nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
    std::chrono::nanoseconds sum{0};
    for (const pid_t process : processes) {
        sum += tick * read_stat(folder_of(process)).ticks;
    }
    return sum;
}

bool want_a_core(std::span<const pid_t> processes) {
    for (const pid_t process : processes) {
        for (const auto& thread : thread_folders(process)) {
            if (read_stat(thread).state == 'R') {
                return true;
            }
        }
    }
    return false;
}

std::uint64_t resident_bytes(std::span<const pid_t> processes) {
    std::uint64_t pages = 0;
    for (const pid_t process : processes) {
        pages += read_stat(folder_of(process)).pages;
    }
    return pages * sysconf(_SC_PAGESIZE);
}

} // namespace gpulab::host
