#include "catalog/catalog.h"
#include "check/handout.h"
#include "check/notebook.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "common/files.h"
#include "common/shell.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

std::vector<std::string> plugin_path_words(const CommandLine& line) {
    return line.words(std::array<std::string_view, 1>{"plugin-path"});
}

std::string check_command_for(const LabDescription& lab, const std::string& exercise,
                              const CommandLine& line) {
    const std::string name = lab.name + "/" + exercise;
    std::vector<std::string> words{program_invocation_name, "check", name, name + ".cu"};
    for (std::string& word : plugin_path_words(line)) {
        words.push_back(std::move(word));
    }
    return shell_command(words);
}

// Handouts name sessions as they lie in a clone.
void explain_where_sessions_are(const LabDescription& lab) {
    const std::string* handout = find_named(lab.files, "README.md");
    if (handout != nullptr && handout->find("configs/experiments") != std::string::npos &&
        !fs::exists("configs/experiments")) {
        const std::vector<std::string> copy{"cp", "-RL", tree_root() / "share/gpulab/configs", "."};
        fmt::print("\nFor the experiments that the handout names, copy the sessions here:\n  {}\n",
                   shell_command(copy));
    }
}

void write_handout_file(const fs::path& file, std::string_view text) {
    const bool wrote = write_unless_present(file, text);
    fmt::print("{} {}{}\n", wrote ? "wrote" : "kept ", file.string(),
               wrote ? "" : ", which exists already");
}

ExitCode write_notebook(const LabDescription& lab, const CommandLine& line) {
    write_handout_file(fs::path(".") / fs::path(lab.name + ".ipynb").filename(),
                       lab_notebook(lab, plugin_path_words(line)));
    explain_where_sessions_are(lab);
    fmt::print("\nOpen the notebook in Jupyter, or upload it to Google Colab.\n");
    return ExitCode::passed;
}

ExitCode write_starters(const CommandLine& line) {
    if (line.operands.size() != 1) {
        throw UsageError("starter takes one lab: gpulab starter LAB; 'gpulab list' shows them");
    }
    const Catalog catalog = load_catalog(plugin_folders(line.values("plugin-path")), "emulator");
    const LabDescription& lab = catalog.lab(line.operands.front());
    if (lab.files.empty()) {
        throw UsageError(fmt::format("{} has no handout and no starters", lab.name));
    }
    if (line.has("notebook")) {
        return write_notebook(lab, line);
    }
    const fs::path folder = fs::path(lab.name).filename();
    if (fs::exists(folder) && !fs::is_directory(folder)) {
        throw UsageError(fmt::format("./{} is not a folder; move it, or work elsewhere", lab.name));
    }
    Named<std::string> files = handout_files(lab);
    files.push_back(editor_settings());
    for (const auto& [name, text] : files) {
        write_handout_file(folder / name, text);
    }
    explain_where_sessions_are(lab);
    if (lab.exercises.empty()) {
        fmt::print("\n{0} has no exercise. Read {0}/README.md, which says what to run.\n",
                   lab.name);
        return ExitCode::passed;
    }
    fmt::print("\nRead {}/{}, fill in a starter, and check it:\n", lab.name,
               find_named(files, "README.md") != nullptr ? "README.md" : "problem.h");
    for (const ExerciseDescription& exercise : lab.exercises) {
        const bool has_starter = fs::exists(folder / (exercise.name + ".cu"));
        fmt::print("  {}{}\n", check_command_for(lab, exercise.name, line),
                   has_starter ? "" : "  # the lab has no starter for this one");
    }
    return ExitCode::passed;
}

} // namespace

Command starter_command() {
    return {
        "starter",
        "LAB",
        "Write a lab's handout and starters into ./LAB",
        {{"notebook", "", "write them as one Jupyter notebook, ./LAB.ipynb"}, plugin_path_option()},
        write_starters};
}

} // namespace gpulab::host
