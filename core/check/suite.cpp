#include "check/suite.h"

#include "common/errors.h"
#include "common/names.h"
#include "common/shell.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <random>

namespace gpulab::host {

namespace {

std::pair<const LabDescription*, const ExerciseDescription*> find_exercise(const Catalog& catalog,
                                                                           std::string_view name) {
    const std::size_t slash = std::min(name.find('/'), name.size());
    const LabDescription& lab = catalog.lab(name.substr(0, slash));
    if (lab.exercises.empty() || find_named(lab.files, "problem.h") == nullptr) {
        throw UsageError(fmt::format("{} has no exercise", lab.name));
    }
    const Words known = names_of(lab.exercises);
    if (slash == name.size()) {
        throw UsageError(fmt::format("name the exercise too, as in {}/{}; {} has {}", lab.name,
                                     known.front(), lab.name, join_words(known, "and")));
    }
    const std::string_view wanted = name.substr(slash + 1);
    const ExerciseDescription* exercise = find_by_name(lab.exercises, wanted);
    if (exercise == nullptr) {
        throw UsageError(fmt::format("{} has no exercise {}{}", lab.name, in_quotes(wanted),
                                     suggestion(wanted, known)));
    }
    return {&lab, exercise};
}

Words as_settings(const Named<Scalar>& params) {
    Words settings;
    for (const auto& [name, value] : params) {
        settings.push_back(name + "=" + to_text(value));
    }
    return settings;
}

Planner planner_of(const Catalog& catalog) {
    return [&catalog](std::span<const Case> cases) {
        PlanFaults faults;
        std::vector<Plan> plans = plan_cases(catalog, cases, faults);
        if (!faults.empty()) {
            throw MachineError(faults.begin()->first + ": " + faults.begin()->second);
        }
        return plans;
    };
}

Session session_with(const Catalog& catalog, const std::string& lab, const Overrides& overrides) {
    return session_of_lab(lab, catalog.labs, overrides, planner_of(catalog));
}

// A case of the same id gives up its place, so that a hidden case can add what it expects.
void add_case(std::vector<Case>& cases, const Case& one) {
    const auto same = std::ranges::find(cases, one.id, &Case::id);
    (same == cases.end() ? cases.emplace_back() : *same) = one;
}

std::vector<Case> edge_cases_of(const Catalog& catalog, const std::string& lab,
                                const ExerciseDescription& exercise, const Overrides& overrides) {
    std::vector<Named<Scalar>> listed = exercise.edge_cases;
    listed.resize(std::max<std::size_t>(listed.size(), 1)); // with none, the defaults serve
    std::vector<Case> cases;
    for (const Named<Scalar>& params : listed) {
        const Overrides edge{{exercise.name}, as_settings(params), {}, {}, overrides.timeout};
        add_case(cases, session_with(catalog, lab, edge).cases.front());
    }
    return cases;
}

Session hidden_session(const Suite& suite) {
    const Catalog& catalog = suite.work.catalog;
    const Case& edge = suite.edge_cases.front();
    Session hidden = load_sessions(suite.options.sessions, catalog.labs, suite.options.overrides,
                                   planner_of(catalog));
    std::erase_if(hidden.cases, [&](const Case& one) {
        return one.lab != edge.lab || one.variant != edge.variant;
    });
    if (hidden.cases.empty()) {
        throw UsageError(fmt::format("--cases: {} has no case of {}",
                                     suite.options.sessions.front().string(), suite.name));
    }
    return hidden;
}

// What a session expects holds for its own seed only.
bool fixes_its_seed(const Session& session) {
    return session.seed != Session().seed ||
           std::ranges::any_of(session.cases, [](const Case& one) { return !one.expect.empty(); });
}

Session session_of(const Suite& suite) {
    const Overrides& overrides = suite.options.overrides;
    const Case& edge = suite.edge_cases.front();
    Session session;
    if (!overrides.settings.empty()) {
        session = session_with(suite.work.catalog, edge.lab,
                               {{edge.variant}, overrides.settings, {}, {}, overrides.timeout});
    } else {
        if (!suite.options.sessions.empty()) {
            session = hidden_session(suite);
        }
        for (const Case& hidden : std::exchange(session.cases, suite.edge_cases)) {
            add_case(session.cases, hidden);
        }
    }
    session.seed = overrides.seed.value_or(fixes_its_seed(session) ? session.seed : fresh_seed());
    session.name = suite.name;
    return session;
}

void leave_out_what_cannot_run(Suite& suite) {
    std::erase_if(suite.work.session.cases, [&](const Case& one) {
        for (const Device& device : suite.choice.devices) {
            if (const auto unrunnable = result_if_unrunnable(one, device, suite.work.catalog)) {
                suite.left_out.push_back(one.id + ": " + unrunnable->reason);
                return true;
            }
        }
        return false;
    });
    if (suite.cases().empty()) {
        throw MachineError("no case can run here; " + suite.left_out.front());
    }
}

} // namespace

std::uint64_t fresh_seed() {
    constexpr unsigned easy_to_type = 1'000'000;
    return std::random_device()() % easy_to_type;
}

Suite prepare_devices(RunOptions options) {
    Suite suite{.options = std::move(options)};
    const auto journal = journal_path(suite.options.out);
    if (suite.options.resume && exists(journal) && !is_empty(journal)) {
        suite.resumed = read_journal(suite.options.out).header;
        auto& seed = suite.options.overrides.seed;
        seed = seed.value_or(suite.resumed->seed);
    }
    suite.choice = choose_devices(suite.options.device, suite.options.needs_variants);
    if (suite.choice.each) {
        throw UsageError("a file is judged once; --device all spreads the files over the GPUs");
    }
    suite.emulator =
        (suite.is_on_gpu() ? choose_devices("emulator") : suite.choice).devices.front();
    suite.work.catalog = load_catalog(plugin_folders(suite.options.plugin_paths),
                                      suite.is_on_gpu() ? "" : "emulator");
    return suite;
}

Suite with_exercise(Suite suite, std::string_view name) {
    const auto [lab, exercise] = find_exercise(suite.work.catalog, name);
    suite.name = lab->name + "/" + exercise->name;
    suite.problem_header = *find_named(lab->files, "problem.h");
    suite.rules = exercise->rules;
    suite.libraries = exercise->libraries;
    suite.edge_cases =
        edge_cases_of(suite.work.catalog, lab->name, *exercise, suite.options.overrides);
    suite.work.session = session_of(suite);
    for (auto* cases : {&suite.edge_cases, &suite.work.session.cases}) {
        for (Case& one : *cases) {
            one.seed = suite.work.session.seed;
        }
    }
    leave_out_what_cannot_run(suite);
    return suite;
}

Session read_cases(const Suite& suite, const YamlNode& cases, const std::filesystem::path& folder,
                   Mistakes& mistakes) {
    const Catalog& catalog = suite.work.catalog;
    const Case& edge = suite.edge_cases.front();
    return session_of_variant(catalog.lab(edge.lab), edge.variant, cases, folder,
                              {.seed = edge.seed, .timeout = edge.timeout}, planner_of(catalog),
                              mistakes);
}

std::set<std::string> add_cases(Suite& suite, const Session& more) {
    Session& session = suite.work.session;
    const std::size_t before = session.cases.size();
    for (const Case& one : more.cases) {
        add_case(session.cases, one);
    }
    session.inputs.insert(session.inputs.end(), more.inputs.begin(), more.inputs.end());
    leave_out_what_cannot_run(suite);
    std::set<std::string> ids;
    for (const Case& one : std::span(session.cases).subspan(before)) {
        ids.insert(one.id);
    }
    return ids;
}

std::vector<Case> built_in_cases(const Suite& suite, const Case& one) {
    std::vector<Case> cases =
        session_with(suite.work.catalog, one.lab, {{}, settings_of(one), {}, one.seed}).cases;
    std::erase_if(cases, [](const Case& other) { return other.role != Role::ours; });
    return cases;
}

namespace {

Words solution_words(const Suite& suite, const char* command, const std::filesystem::path& file) {
    const std::filesystem::path path = suite.class_rules ? suite.class_rules->folder / file : file;
    const bool looks_like_option = path.string().starts_with('-');
    Words words{suite.class_rules ? "gpulab" : program_invocation_name, command, suite.name,
                looks_like_option ? "." / path : path};
    std::ranges::copy(suite.options.compiler_flags, std::back_inserter(words));
    return words;
}

} // namespace

std::string debugger_command(const Suite& suite, const std::filesystem::path& file, const Case& one,
                             std::uint64_t order, const std::string& first) {
    Words words = solution_words(suite, "debug", file);
    for (const std::string& setting : settings_of(one)) {
        words.insert(words.end(), {"--set", setting});
    }
    words.insert(words.end(), {"--seed", std::to_string(one.seed)});
    if (order != 0) {
        words.insert(words.end(), {"--order", std::to_string(order + 1)});
    }
    for (const std::string& folder : suite.class_rules ? Words() : suite.options.plugin_paths) {
        words.insert(words.end(), {"--plugin-path", folder});
    }
    words.insert(words.end(), {"--ex", first});
    return shell_command(words);
}

std::string recheck_command(const Suite& suite, const std::filesystem::path& file, const Case& one,
                            const Device& device) {
    Words words = solution_words(suite, "check", file);
    if (one.expect.empty()) {
        for (const std::string& setting : settings_of(one)) {
            words.insert(words.end(), {"--set", setting});
        }
    } else {
        words.insert(words.end(), {"--cases", suite.options.sessions.front()});
    }
    // The marker's folders mean nothing to a student.
    return with_case_options(std::move(words), one, device.identity.label,
                             suite.class_rules ? RunOptions() : suite.options);
}

} // namespace gpulab::host
