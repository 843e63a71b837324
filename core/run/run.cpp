#include "run/run.h"

#include "common/errors.h"
#include "common/files.h"
#include "common/names.h"
#include "gate/gate.h"
#include "process/tool.h"

#include <fmt/format.h>

#include <ctime>
#include <set>

namespace gpulab::host {

namespace {

std::string now_as(const char* format, std::tm* (*to_calendar)(const std::time_t*, std::tm*)) {
    const std::time_t now = std::time(nullptr);
    std::tm calendar{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), format, to_calendar(&now, &calendar));
    return text.data();
}

std::string assumptions_text(const RunOptions& options) {
    std::string text;
    for (const Need& need : options.assumptions) {
        text += (text.empty() ? "" : " ") + to_text(need);
    }
    return text;
}

Named<std::string> environment_of(const DeviceChoice& choice, const RunOptions& options) {
    Named<std::string> environment{{"gpulab", GPULAB_VERSION},
                                   {"toolkit", choice.toolkit},
                                   {"compiler", GPULAB_COMPILER},
                                   {"assume", assumptions_text(options)},
                                   {"sanitize", options.sanitizer}};
    std::erase_if(environment, [](const auto& entry) {
        return entry.second.empty() && entry.first != "toolkit";
    });
    return environment;
}

} // namespace

DeviceChoice devices_for(const RunOptions& options) {
    DeviceChoice choice = choose_devices(options.device, options.needs_variants);
    for (Device& device : choice.devices) {
        device.capabilities = assume(device.capabilities, options.assumptions);
    }
    return choice;
}

void keep_failures(Session& session, const Results& earlier) {
    std::set<std::string> failed;
    for (const CaseResult& result : earlier.cases) {
        if (is_failure(result.status)) {
            failed.insert(result.id);
        }
    }
    std::erase_if(session.cases, [&](const Case& one) { return failed.erase(one.id) == 0; });
    if (!failed.empty()) {
        throw UsageError(fmt::format("--rerun-failed: {} failed then, but is not in this session",
                                     *failed.begin()));
    }
}

JournalHeader describe_run(const Workload& work, const DeviceChoice& choice,
                           const RunOptions& options) {
    JournalHeader header;
    header.name = work.session.name;
    header.seed = work.session.seed;
    header.started = now_as("%Y-%m-%dT%H:%M:%SZ", gmtime_r);
    header.environment = environment_of(choice, options);
    header.fingerprint = take_fingerprint(
        work.session, work.catalog, choice.devices.front().identity.kind,
        fmt::format("{} {} {} {}{}{}", choice.each, options.timing, options.sanitizer,
                    assumptions_text(options), options.profile ? " profile" : "",
                    options.gpu == default_gpu ? "" : " " + options.gpu));
    header.shard = options.shard.value_or(Shard{});
    header.cases = positions_in_shard(work.session.cases, header.shard).size();
    header.each = choice.each;
    header.strict = options.strict;
    header.expected_devices = options.expected_devices;
    for (const auto& file : options.sessions) {
        header.sessions.push_back(std::filesystem::absolute(file));
    }
    return header;
}

std::string current_commit() {
    const auto git = find_program("git");
    if (!git) {
        return "";
    }
    const ToolRun run = run_tool({*git, "rev-parse", "--verify", "HEAD"}, std::chrono::minutes(1));
    // Any warning comes before it.
    const std::string_view output = trim(run.output);
    return run.succeeded() ? std::string(output.substr(output.rfind('\n') + 1)) : "";
}

std::filesystem::path new_results_folder() {
    create_folder("results");
    const std::string stem = now_as("results/%Y%m%d-%H%M%S", localtime_r);
    std::string folder = stem;
    for (int attempt = 2; !std::filesystem::create_directory(folder); ++attempt) {
        folder = fmt::format("{}-{}", stem, attempt);
    }
    return folder;
}

} // namespace gpulab::host
