// Runs the examples in the README, the manual and the handouts.
#include "support/gpulab.h"

#include <regex>
#include <sstream>

using namespace gpulab::test;
namespace fs = std::filesystem;

namespace {

std::vector<std::string> blocks_of(const fs::path& page, const std::string& language) {
    std::vector<std::string> blocks;
    std::istringstream text(read_file(page));
    bool inside = false;
    for (std::string line; std::getline(text, line);) {
        line.erase(0, inside ? 0 : line.find_first_not_of(' '));
        if (line == "```" + language) {
            inside = true;
            blocks.emplace_back();
        } else if (line.ends_with("```")) {
            inside = false;
        } else if (inside) {
            blocks.back() += line + '\n';
        }
    }
    return blocks;
}

fs::directory_iterator pages() {
    return fs::directory_iterator(tree_root() / "libexec/gpulab/tests/pages");
}

void replace_once(std::string& text, const std::string& old, const std::string& replacement) {
    if (const std::size_t at = text.find(old); at != std::string::npos) {
        text.replace(at, old.size(), replacement);
    }
}

// A reader's folder, with the files that the examples take for granted. Eight emulators stand in
// for the GPUs, and a small session for those that take minutes.
class Workspace {
public:
    Workspace() {
        fs::copy(tree_root() / "share/gpulab/configs/", folder_ / "configs",
                 fs::copy_options::recursive);
        for (const char* name : {"regression.yaml", "counts.yaml", "gpu-health.yaml",
                                 "benchmark.yaml", "experiments/matmul-ladder.yaml"}) {
            folder_.write(fs::path("configs") / name,
                          "runs: [{lab: pipeline, params: {n: [1, 2, 3]}}]");
        }
        folder_.write("matrices/small.dat", "2 -1\n2 -1\n2 0\n");
        const fs::path pages = tree_root() / "libexec/gpulab/tests/pages";
        folder_.write("reverse.cu", blocks_of(pages / "docs-for-students.md", "cuda").back());
        folder_.write("transpose.cu", blocks_of(pages / "docs-profiler.md", "cuda").back());
        folder_.write("week3.yaml", blocks_of(pages / "docs-marking.md", "yaml").front());
        fs::copy(tree_root() / "libexec/gpulab/tests/marking_fixtures/scale/", folder_.path(),
                 fs::copy_options::recursive);
        folder_.write("submissions.zip/student1_1_2_grid_stride.cu", "#error not begun\n");
        folder_.write("grades.csv", "Student,ID,Week 3 (7)\nstudent1,1,\n");
        folder_.write("links.csv", "from,to\n1,3\n2,3\n");
        // The real one needs a cluster even to expand a list of nodes.
        fs::permissions(folder_.write("bin/scontrol", "#!/bin/sh\necho gpu01\n"),
                        fs::perms::owner_all);
    }

    Outcome type(const std::string& command) const {
        return run_program(
            {"sh", "-c", "PATH=\"$0:$PWD/bin:$PATH\"; " + command, tree_root() / "bin"},
            {folder_.path(),
             {"CUDA_VISIBLE_DEVICES=", "GPULAB_EMULATOR_DEVICES=8",
              "XDG_CACHE_HOME=" + (folder_ / "cache").string()}});
    }

    void try_example(std::string command) const {
        replace_once(command, "--device cuda", "--device emulator");
        replace_once(command, "gpulab submit", "gpulab submit --dry-run");
        for (const std::string earlier : {"OLD", "NEW", "last-week"}) {
            if (command == has(" " + earlier) && !fs::exists(folder_ / earlier)) {
                type("gpulab run configs/regression.yaml --out " + earlier);
            }
        }
        // Here the student's file is still the starter, which must be judged wrong.
        std::smatch lab;
        const bool is_check =
            std::regex_search(command, lab, std::regex(R"(^gpulab (check|profile) (\w+)/\w+ )"));
        if (is_check) {
            type("gpulab starter " + lab.str(2));
        }
        const Outcome outcome = type(command);
        INFO(command, "\n", outcome.out, outcome.err);
        const bool has_race = command == has("reverse.cu");
        CHECK(outcome.exit_code == (is_check || has_race || command == has("check week3") ? 1 : 0));
        CHECK((!has_race || outcome.err == has("reverse.cu:7: error: thread 31 of block 0 reads")));
    }

    const TempDir& folder() const { return folder_; }

private:
    TempDir folder_;
};

// The gpulab commands of a block, without the profiler or debugger in front of them.
std::vector<std::string> commands_of(const std::string& block) {
    std::vector<std::string> commands;
    std::istringstream text(block);
    for (std::string line; std::getline(text, line);) {
        const std::size_t at = line.starts_with("gpulab ") ? 0 : line.find("gpulab run ");
        // Building a new lab and compute-sanitizer have tests of their own.
        if (at != std::string::npos && line != has("saxpy") && line != has("--sanitize")) {
            commands.push_back(line.substr(at));
        }
    }
    return commands;
}

} // namespace

TEST_CASE("every command in the pages does what it should") {
    int tried = 0;
    for (const fs::path& page : pages()) {
        INFO(page.filename().string());
        const Workspace workspace;
        for (const std::string& block : blocks_of(page, "sh")) {
            for (const std::string& command : commands_of(block)) {
                workspace.try_example(command);
                ++tried;
            }
        }
    }
    CHECK(tried >= 30);
}

TEST_CASE("every session and assignment in the pages is valid") {
    const Workspace workspace;
    int tried = 0;
    for (const fs::path& page : pages()) {
        for (const std::string& session : blocks_of(page, "yaml")) {
            workspace.folder().write("example.yaml", session);
            const Outcome outcome =
                session == has("exercises:")
                    ? workspace.type("mkdir -p class/a; gpulab mark example.yaml class")
                    : workspace.type("gpulab run example.yaml --dry-run");
            INFO(page.filename().string(), "\n", session, outcome.err);
            CHECK(outcome.exit_code == 0);
            ++tried;
        }
    }
    CHECK(tried >= 3);
}
