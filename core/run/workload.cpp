#include "run/workload.h"

#include "common/shell.h"

#include <fmt/format.h>

#include <cerrno>

namespace gpulab::host {

namespace {

void add_option(Words& words, const char* name, std::string value) {
    words.emplace_back(name);
    words.push_back(std::move(value));
}

// Only the session knows what a case expects. Any other case is easier to vary without it.
void add_selection(Words& words, const Case& one, const RunOptions& options) {
    if (!one.expect.empty()) {
        words.insert(words.end(), options.sessions.begin(), options.sessions.end());
        for (const std::string& setting : options.overrides.settings) {
            add_option(words, "--set", setting);
        }
        add_option(words, "--filter", one.id);
        return;
    }
    add_option(words, "--lab", one.lab);
    add_option(words, "--variant", one.variant);
    for (std::string& setting : settings_of(one)) {
        add_option(words, "--set", std::move(setting));
    }
}

} // namespace

Workload load_workload(const RunOptions& options, std::string_view backend) {
    Workload work{load_catalog(plugin_folders(options.plugin_paths), backend)};
    warn_of_broken_plugins(work.catalog);
    const Planner planner = [&](std::span<const Case> cases) {
        return plan_cases(work.catalog, cases, work.plan_faults);
    };
    const auto& labs = work.catalog.labs;
    work.session = options.sessions.empty()
                       ? session_of_lab(options.lab, labs, options.overrides, planner)
                       : load_sessions(options.sessions, labs, options.overrides, planner);
    return work;
}

std::optional<CaseResult> result_if_unrunnable(const Case& one, const Device& device,
                                               const Workload& work) {
    auto result = result_if_unrunnable(one, device, work.catalog);
    const auto fault = work.plan_faults.find(one.id);
    if (!result && fault != work.plan_faults.end()) {
        result = initial_result(one, device, Status::error, fault->second);
    }
    return result;
}

Words settings_of(const Case& one) {
    Words settings;
    for (const auto& [name, as_written] : one.given) {
        settings.push_back(name + "=" + to_text(*find_named(one.params, name)));
    }
    return settings;
}

std::string rerun_command(const Case& one, std::string_view device_label,
                          const RunOptions& options) {
    Words words{program_invocation_name, "run"};
    add_selection(words, one, options);
    return with_case_options(std::move(words), one, device_label, options);
}

std::string with_case_options(Words words, const Case& one, std::string_view device_label,
                              const RunOptions& options) {
    add_option(words, "--seed", std::to_string(one.seed));
    add_option(words, "--device", std::string(device_label));
    if (one.timeout != Case().timeout) {
        add_option(words, "--timeout", fmt::format("{}ms", one.timeout.count()));
    }
    if (options.verify_timeout) {
        add_option(words, "--verify-timeout", fmt::format("{}ms", options.verify_timeout->count()));
    }
    for (const Need& need : options.assumptions) {
        add_option(words, "--assume", to_text(need));
    }
    if (options.profile) {
        words.emplace_back("--profile");
    }
    if (!options.sanitizer.empty()) {
        add_option(words, "--sanitize", options.sanitizer);
    }
    for (const std::string& folder : options.plugin_paths) {
        add_option(words, "--plugin-path", folder);
    }
    return shell_command(words);
}

} // namespace gpulab::host
