#include "cli/run_options.h"

#include "catalog/lab_folder.h"
#include "cli/baseline.h"
#include "common/names.h"
#include "common/numbers.h"
#include "gate/gate.h"
#include "process/tool.h"
#include "run/journal.h"
#include "run/sanitizer.h"

#include <fmt/format.h>

#include <regex>

#include <algorithm>

namespace gpulab::host {

namespace {

template <class Parse>
auto read_value(const CommandLine& line, std::string_view name, Parse parse,
                std::string_view wanted) -> decltype(parse("")) {
    const auto text = line.value(name);
    if (!text) {
        return std::nullopt;
    }
    const auto value = parse(*text);
    if (!value) {
        throw UsageError(fmt::format("--{} must be {}, not {}", name, wanted, in_quotes(*text)));
    }
    return value;
}

Need read_assumption(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw UsageError(fmt::format("--assume must be CAPABILITY=VALUE, not {}", in_quotes(text)));
    }
    try {
        return parse_need(text.substr(0, equals), text.substr(equals + 1));
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("--assume: {}", error.what()));
    }
}

void check_combination(const RunOptions& options) {
    if (options.sessions.empty() == options.lab.empty()) {
        throw UsageError("give either session files or --lab NAME, or a lab's folder; 'gpulab "
                         "list' shows the labs");
    }
    if (options.resume && options.out.empty()) {
        throw UsageError("--resume needs the --out of the run to finish");
    }
    if (options.in_process && !options.sanitizer.empty()) {
        throw UsageError("--in-process starts no worker for --sanitize to watch; run gpulab itself "
                         "under compute-sanitizer");
    }
}

// Options that say where a run stands, and not what it runs.
bool is_about_one_run(std::string_view name) {
    constexpr std::array names{"shard",     "rerun-failed", "baseline",
                               "threshold", "any-device",   "label"};
    return std::ranges::find(names, name) != names.end();
}

} // namespace

Option plugin_path_option() {
    return {"plugin-path", "DIR", "look for plugins here first; a lab's own folder is built", true};
}

std::vector<Option> run_options() {
    std::vector<Option> options{
        {"lab", "NAME", "run one lab, with no session file"},
        {"variant", "NAME", "run only this variant", true},
        {"set", "PARAM=VALUE", "set a parameter; a list such as [1, 2] runs each value", true},
        {"filter", "PATTERN",
         "run only the cases whose ids match; * matches any text, ? one character", true},
        {"seed", "N", "the seed of generated inputs (default 1)"},
        {"device", "DEVICE", "auto (the default), emulator, cuda, cuda:N, all or each"},
        {"assume", "CAPABILITY=VALUE", "pretend that the device has only this, as in memory=4GiB",
         true},
        {"expect-devices", "N", "exit with 3 if fewer devices answer"},
        {"jobs", "N", "run this many emulator cases side by side"},
        {"timeout", "DURATION", "the time limit for one run of a variant (default 60s)"},
        {"verify-timeout", "DURATION",
         "the time limit for a lab's set-up or check (default: 10 timeouts, at least 60s)"},
        {"no-timing", "", "check the answers only"},
        {"sanitize", "TOOL",
         "run under compute-sanitizer's memcheck, racecheck, synccheck or initcheck; on the "
         "emulator, any of them turns all checks on"},
        {"profile", "", "run on the emulator, and count each case's memory accesses"},
        gpu_option(),
        {"in-process", "", "run one case once in this process, for ncu or cuda-gdb"},
        {"out", "DIR", "where the results go (default: a new folder under results/)"},
        {"label", "TEXT", "name the run in its results (default: the git commit)"},
        {"dry-run", "", "check the session and list its cases"},
        {"strict", "", "exit with 3 if a case is skipped"},
        {"resume", "", "finish the run in --out"},
        {"rerun-failed", "DIR", "run only the cases that failed in the run in DIR"},
        {"shard", "I/N", "run part I of N; 'gpulab merge' joins the parts"},
    };
    for (Option& option : baseline_options()) {
        options.push_back(std::move(option));
    }
    options.push_back(plugin_path_option());
    return options;
}

Option gpu_option() {
    return {"gpu", "NAME",
            "with no GPU, estimate times for this one (default h100), or for a .json file"};
}

std::optional<std::size_t> read_count(const CommandLine& line, std::string_view name,
                                      std::size_t most) {
    const auto parse = [&](std::string_view text) {
        const auto count = parse_unsigned(text);
        return count && *count >= 1 && *count <= most ? count : std::nullopt;
    };
    return read_value(line, name, parse, fmt::format("a whole number from 1 to {}", most));
}

std::optional<std::chrono::milliseconds> read_duration(const CommandLine& line,
                                                       std::string_view name) {
    return read_value(line, name, parse_duration, "a duration such as 500ms, 30s or 2m");
}

CommandLine with_lab_folders(CommandLine line) {
    namespace fs = std::filesystem;
    std::vector<std::string> folders;
    std::erase_if(line.operands, [&](const std::string& operand) {
        std::error_code unreadable;
        if (!fs::is_directory(operand, unreadable)) {
            return false;
        }
        if (!is_lab_folder(operand)) {
            throw UsageError(fmt::format("{} is a folder, but no lab: it needs problem.h and "
                                         "variants/. 'gpulab new NAME' writes a lab",
                                         operand));
        }
        folders.push_back(operand);
        line.options.emplace_back("plugin-path", operand);
        return true;
    });
    if (!line.operands.empty() || line.has("lab")) {
        return line;
    }
    for (const std::string& folder : folders) {
        const fs::path session = fs::path(folder) / "session.yaml";
        if (fs::exists(session)) {
            line.operands.push_back(session);
        } else if (folders.size() == 1 && build_lab_folder(folder).names.size() == 1) {
            line.options.emplace_back("lab", build_lab_folder(folder).names.front());
        } else {
            throw UsageError(fmt::format(
                "{} has no session.yaml: give a session file too, or --lab NAME", folder));
        }
    }
    return line;
}

CommandLine with_earlier_arguments(CommandLine line) {
    const bool names_work = !line.operands.empty() || line.has("lab");
    const bool resumes = line.has("resume") && !names_work;
    const auto folder = line.value(resumes ? "out" : "rerun-failed");
    if (!folder || !std::filesystem::exists(journal_path(*folder))) {
        return line;
    }
    const JournalHeader header = read_journal(*folder).header;
    const CommandLine given = line;
    const Command run{"run", "", "", run_options(), nullptr};
    for (const auto& option : parse_command_line(run, header.arguments).options) {
        const std::string& name = option.first;
        if (!given.has(name) && (resumes || !is_about_one_run(name)) &&
            !(names_work && name == "lab")) {
            line.options.push_back(option);
        }
    }
    if (!names_work) {
        line.operands = header.sessions;
    }
    return line;
}

RunOptions read_run_options(const CommandLine& line) {
    RunOptions options;
    options.sessions.assign(line.operands.begin(), line.operands.end());
    options.lab = line.value("lab").value_or("");
    options.overrides = {
        line.values("variant"), line.values("set"), line.values("filter"),
        read_value(line, "seed", parse_unsigned, "a whole number from 0 to 2^64-1"),
        read_duration(line, "timeout")};
    options.plugin_paths = line.values("plugin-path");
    options.needs_variants =
        options.plugin_paths.empty() && environment_variable("GPULAB_PLUGIN_PATH").empty();
    for (const std::string& definition : line.values("define")) {
        if (!std::regex_search(definition.substr(0, 200), std::regex(R"(^[A-Za-z_]\w*(=|$))"))) {
            throw UsageError(
                fmt::format("-D takes NAME or NAME=VALUE, not {}", in_quotes(definition)));
        }
        options.compiler_flags.push_back("-D" + definition);
    }

    options.profile = line.has("profile");
    if (const auto gpu = line.value("gpu")) {
        read_gpu(options.gpu = *gpu);
    }
    options.device = line.value("device").value_or("auto");
    if (options.profile && options.device == "auto") {
        options.device = "emulator";
    }
    for (const std::string& text : line.values("assume")) {
        options.assumptions.push_back(read_assumption(text));
    }
    options.expected_devices = read_count(line, "expect-devices", 4096).value_or(0);
    options.jobs = read_count(line, "jobs", 256).value_or(1);
    if (const auto tool = line.value("sanitize")) {
        options.sanitizer = parse_sanitizer_tool(*tool);
    }
    options.verify_timeout = read_duration(line, "verify-timeout");
    options.in_process = line.has("in-process");
    options.timing = !line.has("no-timing") && !line.has("sanitize") && !options.in_process;

    options.out = line.value("out").value_or("");
    if (const auto shard = line.value("shard")) {
        options.shard = parse_shard(*shard);
    }
    options.resume = line.has("resume");
    options.strict = line.has("strict");
    check_combination(options);
    return options;
}

} // namespace gpulab::host
