#include "slurm/batch.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/shell.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace gpulab::host {

namespace {

namespace fs = std::filesystem;

// A long option matches with or without "=VALUE", and a short one with or without its value.
bool has_option(const Words& words, std::string_view option) {
    return std::ranges::any_of(words, [&](std::string_view word) {
        return word.substr(0, option.starts_with("--") ? word.find('=') : 2) == option;
    });
}

// Slurm refuses some pairs of requests for GPUs, so ours gives way to the user's.
bool user_asks_for_gpus(const Batch& batch) {
    constexpr std::array options{"--gres",          "--gpus",          "-G",
                                 "--gpus-per-node", "--gpus-per-task", "--gpus-per-socket",
                                 "--tres-per-task"};
    constexpr std::array variables{"SBATCH_GRES",
                                   "SBATCH_GPUS",
                                   "SBATCH_GPUS_PER_NODE",
                                   "SBATCH_GPUS_PER_TASK",
                                   "SBATCH_GPUS_PER_SOCKET",
                                   "SBATCH_TRES_PER_TASK"};
    const auto is_given = [&](const char* name) { return has_option(batch.sbatch_options, name); };
    const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
    return std::ranges::any_of(options, is_given) || std::ranges::any_of(variables, is_set);
}

// Slurm refuses a job that sizes its memory or its CPUs by the GPU and asks for none.
bool merge_needs_gpu(const Batch& batch) {
    const bool is_sized_by_gpu = has_option(batch.sbatch_options, "--mem-per-gpu") ||
                                 has_option(batch.sbatch_options, "--cpus-per-gpu") ||
                                 std::getenv("SBATCH_MEM_PER_GPU") != nullptr ||
                                 std::getenv("SBATCH_CPUS_PER_GPU") != nullptr;
    return is_sized_by_gpu && !user_asks_for_gpus(batch);
}

// The directives hold no text of the user's, since sbatch reads them by rules of its own.
std::string script_opening(std::string_view job_name, const Words& directives) {
    std::string text = fmt::format("#!/bin/sh\n#SBATCH --job-name={}\n"
                                   "#SBATCH --nodes=1 --ntasks=1 --requeue --open-mode=append\n",
                                   job_name);
    for (const std::string& directive : directives) {
        text += fmt::format("#SBATCH {}\n", directive);
    }
    // Slurm starts a job in /tmp if its folder is not on the node.
    return text + fmt::format("cd {} || exit 3\n", shell_quote(fs::current_path().string()));
}

std::string gpulab_command(const std::string& name, Words arguments) {
    arguments.insert(arguments.begin(), {program_path(), name});
    return shell_command(arguments);
}

// Slurm reads "%%" as "%", unless the name has a backslash: then it reads only "\\", as "\".
std::string literal_pattern(const std::string& path) {
    const char special = path.find('\\') == std::string::npos ? '%' : '\\';
    std::string pattern;
    for (const char letter : path) {
        pattern.append(letter == special ? 2 : 1, letter);
    }
    return pattern;
}

// Of two options the later wins, so the user can move the log but not change `ours`.
Words sbatch_command(const Batch& batch, const std::string& log_pattern, const Jobs& earlier,
                     const Words& ours) {
    Words words{"sbatch", "--parsable", "--output=" + log_pattern};
    words.insert(words.end(), batch.sbatch_options.begin(), batch.sbatch_options.end());
    if (!earlier.cluster.empty()) {
        words.push_back("--clusters=" + earlier.cluster);
    }
    words.insert(words.end(), ours.begin(), ours.end());
    return words;
}

fs::path parts_folder(const Batch& batch) {
    return batch.out / (batch.nodes.empty() ? "shards" : "nodes");
}

fs::path part_script_file(const Batch& batch) {
    return slurm_folder(batch) / (batch.nodes.empty() ? "shard.sh" : "node.sh");
}

fs::path node_log(const Batch& batch, const std::string& node) {
    return slurm_folder(batch) / fmt::format("node-{}.log", node);
}

} // namespace

fs::path slurm_folder(const Batch& batch) {
    return batch.out / "slurm";
}

std::vector<BatchPart> parts_of(const Batch& batch) {
    std::vector<BatchPart> parts;
    parts.reserve(std::max(batch.nodes.size(), batch.shards));
    for (const std::string& node : batch.nodes) {
        parts.push_back({"node " + node, {}, parts_folder(batch) / node, node_log(batch, node)});
    }
    for (std::size_t number = 1; batch.nodes.empty() && number <= batch.shards; ++number) {
        const Shard shard{number, batch.shards};
        parts.push_back({"shard " + to_text(shard), shard,
                         parts_folder(batch) / std::to_string(number),
                         slurm_folder(batch) / fmt::format("shard-{}.log", number)});
    }
    return parts;
}

Script part_script(const Batch& batch) {
    Words directives;
    if (batch.needs_gpu && !user_asks_for_gpus(batch)) {
        directives.emplace_back("--gres=gpu:1");
    }
    if (!batch.nodes.empty()) {
        directives.emplace_back("--exclusive"); // which brings every GPU of the node
    }
    std::string text = script_opening("gpulab", directives);
    // Some sites pass no variables on to jobs.
    if (const char* folders = std::getenv("GPULAB_PLUGIN_PATH")) {
        text += fmt::format("export GPULAB_PLUGIN_PATH={}\n", shell_quote(folders));
    }
    const std::string folder = shell_quote(parts_folder(batch).string() + "/");
    const std::string which = batch.nodes.empty()
                                  ? fmt::format("--shard \"$SLURM_ARRAY_TASK_ID/{}\" "
                                                "--out {}\"$SLURM_ARRAY_TASK_ID\"",
                                                batch.shards, folder)
                                  : fmt::format("--out {}\"$1\"", folder);
    text += fmt::format("# With --resume, a requeued job goes on where it stopped.\n"
                        "exec {} \\\n    --resume {}\n",
                        gpulab_command("run", batch.run_arguments), which);
    return {part_script_file(batch), text};
}

Script merge_script(const Batch& batch) {
    Words options{"--overwrite", "--out", batch.out};
    options.insert(options.end(), batch.merge_options.begin(), batch.merge_options.end());
    const Words directives = merge_needs_gpu(batch) ? Words{"--gres=gpu:1"} : Words{};
    std::string text =
        script_opening("gpulab-merge", directives) + "exec " + gpulab_command("merge", options);
    for (const BatchPart& part : parts_of(batch)) {
        text += " \\\n    " + shell_quote(part.folder.string());
    }
    return {slurm_folder(batch) / "merge.sh", text + '\n'};
}

std::size_t count_part_jobs(const Batch& batch) {
    return batch.nodes.empty() ? 1 : batch.nodes.size();
}

Words part_command(const Batch& batch, const Jobs& earlier) {
    if (batch.nodes.empty()) {
        return sbatch_command(batch, literal_pattern(slurm_folder(batch)) + "/shard-%a.log",
                              earlier,
                              {fmt::format("--array=1-{}", batch.shards), part_script_file(batch)});
    }
    const std::string& node = batch.nodes.at(earlier.ids.size());
    return sbatch_command(batch, literal_pattern(node_log(batch, node)), earlier,
                          {"--nodelist=" + node, part_script_file(batch), node});
}

Words merge_job_command(const Batch& batch, const Jobs& parts) {
    // Not afterok: a part with a failed case exits 1, and its report matters most.
    std::string dependency = "--dependency=afterany";
    for (const std::string& id : parts.ids) {
        dependency += ':' + id;
    }
    return sbatch_command(batch, literal_pattern(slurm_folder(batch) / "merge.log"), parts,
                          {dependency, slurm_folder(batch) / "merge.sh"});
}

void check_sbatch_options(const Batch& batch) {
    const auto refuse = [&](const Words& spellings, std::string_view advice) {
        for (const std::string& option : spellings) {
            if (has_option(batch.sbatch_options, option)) {
                throw UsageError(fmt::format("sbatch's {} cannot be used: {}", option, advice));
            }
        }
    };
    refuse({"--array", "-a"}, "--shards N makes the array");
    refuse({"--wait", "-W"}, "put --wait before the '--'");
    refuse({"--wrap"}, "submit writes the scripts");
    refuse({"--test-only", "--quiet", "-Q"}, "submit needs the ids of the jobs");
    if (!batch.nodes.empty()) {
        refuse({"--nodelist", "-w"}, "--each-node names the nodes");
    }
}

} // namespace gpulab::host
