#include "common/files.h"

#include "common/descriptor.h"
#include "common/errors.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cstdio>

namespace gpulab::host {

namespace fs = std::filesystem;

std::string read_file(const fs::path& file) {
    const Descriptor source(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string bytes;
    std::array<char, 65536> block{};
    ssize_t count = -1;
    while (source.is_open() && (count = read(source.number(), block.data(), block.size())) > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(count));
    }
    if (count < 0) {
        throw UsageError(fmt::format("cannot read {}: {}", file.string(), errno_text()));
    }
    return bytes;
}

void write_atomically(const fs::path& file, std::string_view bytes) {
    // Renaming would put a file in the place of a device or a pipe, such as /dev/stdout.
    if (std::error_code absent; is_other(fs::status(file, absent)) ||
                                file.parent_path() == "/dev" || file.parent_path() == "/dev/fd") {
        const Descriptor stream(open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        if (!stream.is_open() || !write_all(stream.number(), bytes)) {
            throw MachineError(fmt::format("cannot write {}: {}", file.string(), errno_text()));
        }
        return;
    }
    const std::string draft = fmt::format("{}.{}.part", file.string(), getpid());
    const Descriptor target(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!target.is_open() || !write_all(target.number(), bytes) || fsync(target.number()) != 0 ||
        std::rename(draft.c_str(), file.c_str()) != 0) {
        const std::string cause = errno_text();
        unlink(draft.c_str());
        throw MachineError(fmt::format("cannot write {}: {}", file.string(), cause));
    }
}

void create_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        throw MachineError(fmt::format("cannot create {}: {}", folder.string(), error.message()));
    }
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    return std::ranges::mismatch(path, folder).in2 == folder.end();
}

const fs::path& program_path() {
    static const fs::path program = fs::canonical("/proc/self/exe");
    return program;
}

fs::path tree_root() {
    return program_path().parent_path().parent_path();
}

std::string file_stamp(const std::filesystem::path& file) {
    std::error_code ignored;
    return fmt::format("{} {} {}\n", std::filesystem::weakly_canonical(file, ignored).string(),
                       std::filesystem::file_size(file, ignored),
                       std::filesystem::last_write_time(file, ignored).time_since_epoch().count());
}

std::filesystem::path cache_folder() {
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
        if (const char* folder = std::getenv(variable); folder != nullptr && *folder != 0) {
            return std::filesystem::absolute(folder) / below / "gpulab/solutions";
        }
    }
    throw MachineError("there is nowhere to build: set HOME or XDG_CACHE_HOME");
}

} // namespace gpulab::host
