#include "check/handout.h"

#include "common/descriptor.h"
#include "common/errors.h"
#include "common/files.h"
#include "common/json.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

namespace gpulab::host {

namespace fs = std::filesystem;

namespace {

constexpr const char* blank_starter = R"(#include "problem.h"

__global__ void kernel(Problem p) {
    // TODO: do this thread's share of the task that problem.h states.
}

void solve(const Problem& p) {
    // TODO: choose the numbers of blocks and threads.
    kernel<<<1, 1>>>(p);
}
)";

} // namespace

Named<std::string> handout_files(const LabDescription& lab) {
    Named<std::string> files;
    for (const auto& [path, text] : lab.files) {
        // The last part alone, so that starters lie beside problem.h and nothing leaves the folder.
        files.emplace_back(fs::path(path).filename(), text);
    }
    for (const ExerciseDescription& exercise : lab.exercises) {
        const std::string starter = fs::path(exercise.name + ".cu").filename();
        if (find_named(files, starter) == nullptr && find_named(files, "problem.h") != nullptr) {
            files.emplace_back(starter, blank_starter);
        }
    }
    return files;
}

// Every file is read as the host's side of CUDA, which parses its kernels too.
std::pair<std::string, std::string> editor_settings() {
    const auto include = [](const char* folder) {
        return to_line(Json("-isystem" + (tree_root() / folder).string()));
    };
    return {".clangd",
            fmt::format(R"(# For editors that use clangd. gpulab itself does not read this file.
CompileFlags:
  Add: [-xcuda, -std=c++20, --cuda-host-only, -nocudainc, -nocudalib, --cuda-path=/none,
        -Xclang, -target-sdk-version=12.9, --include=cuda_runtime.h, -I., -I..,
        {},
        {},
        {},
        {}]
)",
                        include("include"), include("include/gpulab-emulator"),
                        include("include/gpulab-emulator/cccl"),
                        include("lib/gpulab/toolkit/include"))};
}

Named<std::string> new_lab_files() {
    const fs::path folder = tree_root() / "share/gpulab/template";
    if (!fs::is_directory(folder)) {
        throw MachineError(fmt::format("{} is missing; install gpulab again", folder.string()));
    }
    Named<std::string> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files.emplace_back(entry.path().lexically_relative(folder), read_file(entry.path()));
        }
    }
    std::ranges::sort(files);
    files.push_back(editor_settings());
    return files;
}

bool write_unless_present(const fs::path& file, std::string_view text) {
    create_folder(file.parent_path());
    const Descriptor target(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!target.is_open() && errno == EEXIST) {
        return false;
    }
    if (!target.is_open() || !write_all(target.number(), text)) {
        const std::string cause = errno_text();
        // Half a file would be kept by the next attempt.
        if (target.is_open()) {
            unlink(file.c_str());
        }
        throw MachineError(fmt::format("cannot write {}: {}", file.string(), cause));
    }
    return true;
}

} // namespace gpulab::host
