#include "mark/gradescope/gradescope.h"

#include "common/errors.h"
#include "common/files.h"
#include "process/elf_file.h"
#include "process/tool.h"
#include "worker/libraries.h"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view setup_script = R"(#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
if ! command -v c++ >/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++
fi
cd /autograder/source
# Where Linux offers no other sandbox, students' code runs as another user.
chmod -R a+rX gpulab
chmod a+x /autograder .
mkdir -p gpulab/lib/gpulab/plugins
chmod go-rwx assignment gpulab/lib/gpulab/plugins
chmod a+x gpulab/bin/gpulab gpulab/lib/gpulab/gpulab-emulator-cc
# A gpulab that cannot work in this image should fail now, and not at the first submission.
trial=$(mktemp -d)
LD_LIBRARY_PATH=$PWD/gpulab/lib/system TZDIR=$PWD/zoneinfo XDG_CACHE_HOME=$trial.cache gpulab/bin/gpulab autograder \
    assignment/assignment.yaml --submission "$trial" --out "$trial/results.json"
rm -rf "$trial" "$trial.cache"
)";

constexpr std::string_view run_script = R"(#!/usr/bin/env bash
set -euo pipefail
cd /autograder
find . -mindepth 1 -maxdepth 1 ! -type l ! -name source -exec chmod go-rwx {} +
[[ ! -e /tmp/autograder.zip ]] || chmod go-rwx /tmp/autograder.zip
export LD_LIBRARY_PATH=$PWD/source/gpulab/lib/system XDG_CACHE_HOME=${TMPDIR:-/tmp}/gpulab-cache
export TZDIR=$PWD/source/zoneinfo
exec source/gpulab/bin/gpulab autograder source/assignment/assignment.yaml \
    --submission submission --metadata submission_metadata.json --out results/results.json
)";

// These come with the C library or the compiler, and must be the image's own.
bool is_always_installed(const fs::path& library) {
    const std::string name = library.filename();
    return std::ranges::any_of(std::array{"libc.", "libm.", "libdl.", "librt.", "libpthread.",
                                          "libstdc++.", "libgcc_s.", "ld-linux"},
                               [&](const char* start) { return name.starts_with(start); });
}

bool is_later_than_image(const std::string& version) {
    return std::ranges::any_of(std::array{"GLIBC_2.35", "GLIBCXX_3.4.30", "CXXABI_1.3.13"},
                               [&](const std::string& newest) {
                                   return version.starts_with(newest.substr(0, newest.find('.'))) &&
                                          strverscmp(version.c_str(), newest.c_str()) > 0;
                               });
}

std::set<fs::path> libraries_of_compiler() {
    const ToolRun run = run_tool({tree_root() / "lib/gpulab/gpulab-emulator-cc", "--libraries"},
                                 std::chrono::minutes(1));
    if (!run.succeeded()) {
        throw MachineError("the emulator's compiler does not run:\n" + run.output);
    }
    std::set<fs::path> libraries;
    std::istringstream lines(run.output);
    for (std::string line; std::getline(lines, line);) {
        libraries.insert(line);
    }
    return libraries;
}

class Packer {
public:
    void add_text(std::string path, std::string_view bytes, bool is_executable = false) {
        if (paths_.insert(path).second) {
            entries_.push_back({std::move(path), std::string(bytes), is_executable});
        }
    }

    void add_file(const fs::path& file, const fs::path& path) {
        const std::string bytes = read_file(file);
        const bool is_program = bytes.starts_with("\177ELF");
        if (is_program && file.extension() == ".so") {
            shared_objects_.push_back(file);
        }
        if (is_program &&
            std::ranges::any_of(ElfFile(file).needed_versions(), is_later_than_image)) {
            too_new_.push_back(file.filename());
        }
        add_text(path, bytes, is_program);
    }

    void add_libraries() {
        std::set<fs::path> libraries = needed_libraries(shared_objects_);
        libraries.merge(libraries_of_compiler());
        for (const fs::path& library : libraries) {
            if (!is_always_installed(library) &&
                !paths_.contains("gpulab/lib/gpulab/plugins" / library.filename()) &&
                !paths_.contains("gpulab/lib/system" / library.filename()) &&
                !paths_.contains("gpulab/lib/gpulab" / library.filename())) {
                add_file(library, "gpulab/lib/system" / library.filename());
            }
        }
    }

    Autograder finish() const { return {zip_bytes(entries_), too_new_}; }

private:
    std::vector<ZipEntry> entries_;
    std::set<std::string> paths_;
    std::vector<std::string> shared_objects_;
    std::vector<std::string> too_new_;
};

void add_gpulab(Packer& packer) {
    const fs::path tree = tree_root();
    packer.add_file(program_path(), "gpulab/bin/gpulab");
    for (const fs::path& file : fs::directory_iterator(tree / "lib/gpulab")) {
        const std::string name = file.filename();
        if ((name.ends_with(".so") && name != backend_library("cuda").filename()) ||
            name == "gpulab-emulator-cc" || name == "libgpulab_module.a") {
            packer.add_file(file, "gpulab/lib/gpulab/" + name);
        }
    }
    for (const char* folder : {"include/gpulab", "include/gpulab-emulator", "share/gpulab/gpus"}) {
        for (const fs::path& file : fs::recursive_directory_iterator(
                 tree / folder, fs::directory_options::follow_directory_symlink)) {
            if (fs::is_regular_file(file)) {
                packer.add_file(file, "gpulab" / file.lexically_relative(tree));
            }
        }
    }
}

void add_input(Packer& packer, const fs::path& file, const fs::path& written,
               const fs::path& folder) {
    if (written.is_absolute() || *written.begin() == "..") {
        throw UsageError(fmt::format(
            "{} cannot go into the autograder: put it in {} or below, and give its path from there",
            written.string(), folder.string()));
    }
    packer.add_text("assignment" / written, read_file(file));
}

void add_exercise(Packer& packer, const Suite& suite, const fs::path& folder) {
    const fs::path& plugin =
        suite.work.catalog.find_plugin(suite.cases().front().lab, "emulator")->file;
    packer.add_file(plugin, "gpulab/lib/gpulab/plugins" / plugin.filename());
    for (const Case& one : suite.cases()) {
        for (const auto& [name, given] : one.given) {
            const fs::path input = to_text(*find_named(one.params, name));
            const fs::path written = fs::path(to_text(given)).lexically_normal();
            if (std::ranges::count(suite.work.session.inputs, input) == 0) {
                continue;
            }
            add_input(packer, input, written, folder);
        }
    }
}

} // namespace

Autograder pack_autograder(const fs::path& assignment_file, const Assignment& assignment) {
    const Deadline& deadline = assignment.deadline;
    if (deadline.per_day > 0 && deadline.time_zone.empty()) {
        throw UsageError("Gradescope gives each time with its zone, so 'late' needs the "
                         "assignment's time_zone, such as Europe/Paris");
    }
    Packer packer;
    for (const std::string& zone : deadline.zones) {
        if (!zone_file(zone).empty()) {
            packer.add_file(zone_file(zone), "zoneinfo/" + zone);
        }
    }
    packer.add_text("setup.sh", setup_script, true);
    packer.add_text("run_autograder", run_script, true);
    packer.add_file(assignment_file, "assignment/assignment.yaml");
    add_gpulab(packer);
    const fs::path folder = fs::absolute(assignment_file).parent_path();
    for (const AssignedExercise& exercise : assignment.exercises) {
        if (!exercise.program) {
            add_exercise(packer, exercise.suite, folder);
            continue;
        }
        for (const fs::path& path : exercise.program->paths) {
            add_input(packer, folder / path, path, folder);
        }
    }
    packer.add_libraries();
    return packer.finish();
}

} // namespace gpulab::host
