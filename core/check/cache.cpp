#include "check/cache.h"

#include "common/descriptor.h"
#include "common/errors.h"
#include "common/files.h"
#include "process/tool.h"
#include "run/fingerprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <mutex>
#include <set>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days kept_unused{14};

void drop_unused_entries() {
    const auto oldest = fs::file_time_type::clock::now() - kept_unused;
    for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder())) {
        std::error_code error;
        if (const auto used = entry.last_write_time(error); !error && used < oldest) {
            fs::remove_all(entry.path(), error);
        }
    }
}

std::string stamp_of_tree() {
    std::set<std::string> lines;
    for (const char* folder : {"include/gpulab", "include/gpulab-emulator"}) {
        std::error_code absent;
        for (fs::recursive_directory_iterator entry(
                 tree_root() / folder, fs::directory_options::follow_directory_symlink, absent);
             entry != end(entry); ++entry) {
            lines.insert(file_stamp(entry->path()));
            // These hold thousands of files, which change only all together.
            if (entry->path().filename() == "cccl" || entry->path().filename() == "clang") {
                entry.disable_recursion_pending();
            }
        }
    }
    for (const char* library : {"libgpulab_module.a", "libgpulab_emulator.so"}) {
        lines.insert(file_stamp(tree_root() / "lib/gpulab" / library));
    }
    return checksum(fmt::format("{}", fmt::join(lines, ""))) + '\n';
}

} // namespace

TemporaryFolder scratch_folder() {
    try {
        return TemporaryFolder(cache_folder());
    } catch (const std::system_error& error) {
        throw MachineError(fmt::format("{}; set XDG_CACHE_HOME to another place", error.what()));
    }
}

void write_scratch_files(const fs::path& folder, const Named<std::string>& files) {
    for (const auto& [name, bytes] : files) {
        const fs::path file = folder / name;
        create_folder(file.parent_path());
        if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
            throw MachineError(fmt::format("cannot write {}: {}", file.string(), errno_text()));
        }
    }
}

std::string toolchain_key() {
    static const std::string tree = stamp_of_tree();
    std::set<std::string> lines{tree};
    std::istringstream programs("c++ g++ gcc " + environment_variable("CXX"));
    for (std::string name; programs >> name;) {
        lines.insert(file_stamp(find_program(name).value_or("")));
    }
    for (const char* name : {"CXX", "CUDACXX", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                             "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
        lines.insert(fmt::format("{}={}\n", name, environment_variable(name)));
    }
    return fmt::format("{}", fmt::join(lines, ""));
}

std::optional<fs::path> find_in_cache(const std::string& key) {
    fs::path entry = cache_folder() / checksum(key);
    std::error_code error;
    if (!fs::is_regular_file(entry / "key", error) || read_file(entry / "key") != key) {
        return std::nullopt;
    }
    fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
    return entry;
}

fs::path keep_in_cache(const std::string& key, const TemporaryFolder& folder) {
    static std::once_flag has_dropped;
    std::call_once(has_dropped, drop_unused_entries);
    write_atomically(folder.path() / "key", key);
    fs::path entry = cache_folder() / checksum(key);
    std::error_code error;
    fs::rename(folder.path(), entry, error);
    // Someone else has just built the same, or else the entry there is damaged.
    if (error && !find_in_cache(key)) {
        fs::remove_all(entry);
        fs::rename(folder.path(), entry);
    }
    return entry;
}

} // namespace gpulab::host
