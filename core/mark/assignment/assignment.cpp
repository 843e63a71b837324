#include "mark/assignment/assignment.h"

#include "check/trial.h"
#include "common/errors.h"
#include "common/numbers.h"
#include "session/settings.h"

#include <regex>

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;
using Keys = std::vector<std::string>;

constexpr const char* a_duration = "a duration such as 30s or 2m";

std::optional<double> parse_points(const std::string& text) {
    const auto points = parse_real(text);
    return points && *points >= 0 && *points <= 1e6 ? points : std::nullopt;
}

std::optional<std::string> parse_text(const std::string& text) {
    return trim(text).empty() ? std::nullopt : std::optional(std::string(trim(text)));
}

std::optional<std::string> parse_file_name(const std::string& text) {
    return text.find_first_of("/\\") == std::string::npos ? parse_text(text) : std::nullopt;
}

// A day, or a minute, lasts to its end.
std::optional<std::string> parse_due(const std::string& text) {
    static const std::regex form(
        R"((\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))(?:[ T]([01]\d|2[0-3]):([0-5]\d))?)");
    std::smatch part;
    if (!std::regex_match(text, part, form)) {
        return std::nullopt;
    }
    return part.format(part[2].matched ? "$1-$2-$3-59" : "$1-23-59-59");
}

std::optional<std::uint64_t> parse_memory(const std::string& text) {
    const auto bytes = parse_bytes(text);
    return bytes >= std::uint64_t{256} << 20 && bytes <= std::uint64_t{1} << 40 ? bytes
                                                                                : std::nullopt;
}

class AssignmentReader {
public:
    AssignmentReader(const std::filesystem::path& file, HiddenCases hidden, std::uint64_t memory)
        : file_(file), hidden_(hidden), rules_{.memory = memory} {}

    Assignment read(RunOptions options) {
        static const Keys keys{"title",  "exercises", "seed", "timeout", "time_per_student",
                               "memory", "due"};
        const YamlPtr root = read_yaml_file(file_, "assignment", mistakes_);
        if (!root || !has_keys(*root, keys, "an assignment")) {
            mistakes_.throw_if_any();
        }
        assignment_.title = file_.stem();
        read_setting(*root, "title", parse_text, "a name", assignment_.title, mistakes_);
        read_setting(*root, "due", parse_due, "a time such as 2026-10-01 23:59", assignment_.due,
                     mistakes_);
        const YamlNode* list = root->find("exercises");
        if (list == nullptr) {
            mistakes_.stop(root->place, "the assignment needs 'exercises', a list such as "
                                        "[{exercise: vector_add/grid_stride, points: 10}]");
        }
        const auto nodes = items_of(*list, "exercises", mistakes_);

        std::optional<std::uint64_t> seed;
        std::chrono::milliseconds timeout = 10s;
        const long count = std::max<long>(std::ssize(nodes), 1);
        std::chrono::milliseconds time = std::max<long>(count, 4) * 1min;
        read_setting(*root, "seed", parse_unsigned, "a whole number from 0 to 2^64-1", seed,
                     mistakes_);
        read_setting(*root, "timeout", parse_duration, a_duration, timeout, mistakes_);
        read_setting(*root, "time_per_student", parse_duration, a_duration, time, mistakes_);
        read_setting(*root, "memory", parse_memory, "a size from 256MiB to 1TiB", rules_.memory,
                     mistakes_);
        rules_.time = time / count;
        options.overrides.timeout = options.overrides.timeout.value_or(timeout);
        options.overrides.seed = options.overrides.seed ? options.overrides.seed : seed;

        Suite devices = prepare_devices(std::move(options));
        assignment_.seed = devices.options.overrides.seed.value_or(fresh_seed());
        devices.options.overrides.seed = assignment_.seed;
        for (const YamlNode* node : nodes) {
            read_exercise(*node, devices);
        }
        mistakes_.throw_if_any();
        for (std::size_t i = 0; hidden_ == HiddenCases::included && i < nodes.size(); ++i) {
            const YamlNode* hidden = nodes[i]->find("hidden");
            for (const std::string& unfair : unfair_cases(assignment_.exercises[i].suite)) {
                mistakes_.add((hidden != nullptr ? hidden : nodes[i])->place, unfair);
            }
        }
        mistakes_.throw_if_any();
        share_devices();
        return std::move(assignment_);
    }

private:
    bool has_keys(const YamlNode& map, const Keys& known, std::string_view owner) {
        if (!check_kind(map, YamlNode::Kind::map, owner, mistakes_)) {
            return false;
        }
        for (const YamlEntry& entry : map.entries) {
            if (!entry.key->text.starts_with("x-")) {
                check_key(*entry.key, known, owner, mistakes_);
            }
        }
        return true;
    }

    Points read_points(const YamlNode& exercise) {
        static const Keys parts{"answers", "clean", "limits", "speed"};
        constexpr const char* wanted = "a number from 0 to 1e6";
        Points points;
        const YamlNode* node = exercise.find("points");
        if (node == nullptr) {
            mistakes_.add(exercise.place, "this exercise needs 'points'");
        } else if (node->kind != YamlNode::Kind::map) {
            read_setting(exercise, "points", parse_points, wanted, points.answers, mistakes_);
        } else if (has_keys(*node, parts, "points")) {
            read_setting(*node, "answers", parse_points, wanted, points.answers, mistakes_);
            read_setting(*node, "clean", parse_points, wanted, points.clean, mistakes_);
            read_setting(*node, "limits", parse_points, wanted, points.limits, mistakes_);
            read_setting(*node, "speed", parse_points, wanted, points.speed, mistakes_);
        }
        return points;
    }

    std::optional<Suite> read_suite(const YamlNode& exercise, const Suite& devices) {
        const YamlNode* name = exercise.find("exercise");
        if (name == nullptr) {
            mistakes_.add(exercise.place,
                          "this entry needs an 'exercise', such as vector_add/grid_stride");
        } else if (check_kind(*name, YamlNode::Kind::scalar, "exercise", mistakes_)) {
            try {
                Suite suite = with_exercise(devices, trim(name->text));
                if (names_.insert(suite.name).second) {
                    return suite;
                }
                mistakes_.add(name->place, fmt::format("{} is listed twice", suite.name));
            } catch (const UsageError& error) {
                mistakes_.add(name->place, error.what());
            }
        }
        return std::nullopt;
    }

    Session listed_cases(const YamlNode& exercise, std::string_view key, const Suite& suite) {
        const YamlNode* list = exercise.find(key);
        return list == nullptr || list->kind == YamlNode::Kind::empty
                   ? Session()
                   : read_cases(suite, *list, absolute(file_).parent_path(), mistakes_);
    }

    void read_speed(const YamlNode& node, AssignedExercise& exercise) {
        Suite& suite = exercise.suite;
        const Case edge = suite.edge_cases.front();
        const auto& variants = suite.work.catalog.lab(edge.lab).variants;
        std::string against = edge.variant;
        read_setting(node, "speed_against", parse_text, "a variant", against, mistakes_);
        const VariantDescription* variant = find_by_name(variants, against);
        if (variant == nullptr || variant->role != Role::ours) {
            mistakes_.add(node.find("speed_against")->place,
                          variant != nullptr
                              ? against + " is a peer; name one of the lab's own variants"
                              : fmt::format("{} has no variant {}{}", edge.lab, in_quotes(against),
                                            suggestion(against, names_of(variants))));
        }
        const Session timed = listed_cases(node, "speed_case", suite);
        if (timed.cases.size() > 1) {
            mistakes_.add(node.find("speed_case")->place, "speed_case must be one case");
        }
        if (exercise.points.speed > 0) {
            exercise.speed_against = variant != nullptr ? variant->name : "";
        } else {
            exercise.points.speed.reset();
        }
        // The last visible case is the one that is timed. One that is estimated is not marked.
        Suite with_case = suite;
        if (exercise.points.speed) {
            for (const Case& one : timed.cases) {
                std::erase_if(with_case.work.session.cases,
                              [&](auto& other) { return other.id == one.id; });
            }
            add_cases(with_case, timed);
        }
        if (suite.is_on_gpu()) {
            suite = std::move(with_case);
        } else if (!with_case.cases().empty()) {
            suite.estimated_case = with_case.cases().back();
            suite.gpu = read_gpu(suite.options.gpu);
        }
    }

    void read_exercise(const YamlNode& node, const Suite& devices) {
        static const Keys keys{"exercise", "file",          "points",
                               "hidden",   "speed_against", "speed_case"};
        if (!has_keys(node, keys, "an exercise")) {
            return;
        }
        const Points points = read_points(node);
        std::optional<Suite> suite = read_suite(node, devices);
        if (!suite) {
            return;
        }
        const std::string usual_file = suite->edge_cases.front().variant + ".cu";
        AssignedExercise exercise{std::move(*suite), usual_file, points};
        read_setting(node, "file", parse_file_name, "a file's name, with no folder", exercise.file,
                     mistakes_);
        read_speed(node, exercise);
        ClassRules rules = rules_;
        rules.looks_past_faults = points.clean.has_value();
        if (const Session hidden = listed_cases(node, "hidden", exercise.suite);
            hidden_ == HiddenCases::included) {
            rules.hidden = add_cases(exercise.suite, hidden);
        }
        exercise.suite.class_rules = std::move(rules);
        for (const std::string& reason : exercise.suite.left_out) {
            assignment_.remarks.push_back("left out " + reason);
        }
        assignment_.exercises.push_back(std::move(exercise));
    }

    // Files that share a GPU would spoil each other's times.
    void share_devices() {
        const bool has_speed = std::ranges::any_of(assignment_.exercises, [](auto& exercise) {
            return exercise.points.speed.has_value();
        });
        for (AssignedExercise& exercise : assignment_.exercises) {
            RunOptions& options = exercise.suite.options;
            options.jobs = has_speed ? 1 : options.jobs;
            options.timing = options.jobs == 1 && exercise.suite.is_on_gpu();
        }
    }

    const std::filesystem::path& file_;
    HiddenCases hidden_;
    ClassRules rules_;
    Mistakes mistakes_;
    Assignment assignment_;
    std::set<std::string> names_;
};

} // namespace

double Assignment::possible_points() const {
    double sum = 0;
    for (const AssignedExercise& exercise : exercises) {
        sum += exercise.points.sum();
    }
    return sum;
}

std::vector<std::string> Assignment::file_names() const {
    std::vector<std::string> names(exercises.size());
    std::ranges::transform(exercises, names.begin(), &AssignedExercise::file);
    return names;
}

Assignment load_assignment(const std::filesystem::path& file, RunOptions options,
                           HiddenCases hidden, std::uint64_t memory) {
    return AssignmentReader(file, hidden, memory).read(std::move(options));
}

} // namespace gpulab::host
