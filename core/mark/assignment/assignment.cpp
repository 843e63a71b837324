#include "mark/assignment/assignment.h"

#include "check/trial.h"
#include "common/errors.h"
#include "mark/assignment/assignment_keys.h"
#include "mark/judging/program_judge.h"

namespace gpulab::host {

namespace {

using namespace std::chrono_literals;
namespace keys = assignment_keys;

class AssignmentReader {
public:
    AssignmentReader(const std::filesystem::path& file, HiddenCases hidden, std::uint64_t memory)
        : file_(file), hidden_(hidden), rules_{.memory = memory} {}

    Assignment read(RunOptions options) {
        const YamlPtr root = read_yaml_file(file_, "assignment", mistakes_);
        if (!root || !check_keys(*root, keys::assignment, mistakes_)) {
            mistakes_.throw_if_any();
        }
        assignment_.title = file_.stem();
        read_setting(*root, keys::title, assignment_.title, mistakes_);
        read_deadline(*root);
        read_by_hand(*root);
        const auto nodes = items_of(*root, keys::exercises, mistakes_);

        std::optional<std::uint64_t> seed;
        std::chrono::milliseconds timeout = 10s;
        const long count = std::max<long>(std::ssize(nodes), 1);
        std::chrono::milliseconds time = std::max<long>(count, 4) * 1min;
        read_setting(*root, session_keys::seed, seed, mistakes_);
        read_setting(*root, keys::timeout, timeout, mistakes_);
        read_setting(*root, keys::time_per_student, time, mistakes_);
        read_setting(*root, keys::memory, rules_.memory, mistakes_);
        rules_.time = time / count;
        options.overrides.timeout = options.overrides.timeout.value_or(timeout);
        options.overrides.seed = options.overrides.seed ? options.overrides.seed : seed;

        Suite devices = prepare_devices(std::move(options));
        assignment_.seed = devices.options.overrides.seed.value_or(fresh_seed());
        devices.options.overrides.seed = assignment_.seed;
        for (const YamlNode* node : nodes) {
            node->find(keys::program.name) != nullptr ? read_whole_program(*node, devices)
                                                      : read_exercise(*node, devices);
        }
        mistakes_.throw_if_any();
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            try_own_solution(*nodes[i], assignment_.exercises[i]);
        }
        mistakes_.throw_if_any();
        share_devices();
        return std::move(assignment_);
    }

private:
    std::optional<ClockTime> read_time(const YamlNode& node, std::string_view what) {
        try {
            const auto time = read_value(node, keys::date, what, mistakes_);
            assignment_.deadline.zones.insert(time ? time->zone : "");
            return time ? std::optional(on_site_clock(*time, assignment_.deadline.time_zone).last)
                        : std::nullopt;
        } catch (const UsageError& error) {
            mistakes_.add(node.place, error.what());
            return std::nullopt;
        }
    }

    void read_deadline(const YamlNode& root) {
        Deadline& deadline = assignment_.deadline;
        read_setting(root, keys::time_zone, deadline.time_zone, mistakes_);
        deadline.zones.insert(deadline.time_zone);
        const YamlNode* due = root.find(keys::due.name);
        deadline.due = due != nullptr ? read_time(*due, keys::due.name) : std::nullopt;
        const YamlNode* late = root.find(keys::late.name);
        if (late == nullptr || !check_keys(*late, keys::late_rules, mistakes_)) {
            return;
        }
        if (due == nullptr) {
            mistakes_.add(late->place, "'late' needs 'due', a time such as 2026-10-01 23:59");
        }
        read_setting(*late, keys::per_day, deadline.per_day, mistakes_);
        read_setting(*late, keys::grace, deadline.grace, mistakes_);
        for (const auto& [student, value] : entries_of(*late, keys::extensions, mistakes_)) {
            const auto time = read_time(*value, "an extension");
            if (time && time < deadline.due) {
                mistakes_.add(value->place, "this extension ends before the work is due");
            }
            deadline.extensions.emplace_back(student->text, time.value_or(ClockTime()));
        }
    }

    void read_by_hand(const YamlNode& root) {
        for (const auto& [name, value] : entries_of(root, keys::by_hand, mistakes_)) {
            if (std::ranges::count(by_hand_columns, lower_case(name->text)) > 0) {
                mistakes_.add(
                    name->place,
                    fmt::format("{} is another column of the sheet; choose a name such as report",
                                in_quotes(name->text)));
            }
            assignment_.by_hand.emplace_back(
                name->text, read_value(*value, keys::amount, name->text, mistakes_).value_or(0));
        }
        if (hidden_ == HiddenCases::left_out && !assignment_.by_hand.empty()) {
            assignment_.remarks.push_back("your instructor adds the points for " +
                                          join_words(keys_of(assignment_.by_hand), "and"));
            assignment_.by_hand.clear();
        }
    }

    Points read_points(const YamlNode& exercise) {
        Points points;
        const YamlNode* node = exercise.find(keys::points.name);
        if (node != nullptr && node->kind != YamlNode::Kind::map) {
            points.answers =
                read_value(*node, keys::amount, keys::points.name, mistakes_).value_or(0);
        } else if (node != nullptr && check_keys(*node, keys::parts, mistakes_)) {
            read_setting(*node, keys::answers, points.answers, mistakes_);
            read_setting(*node, keys::clean, points.clean, mistakes_);
            read_setting(*node, keys::within_limits, points.limits, mistakes_);
            read_setting(*node, keys::speed, points.speed, mistakes_);
        }
        points.speed = points.speed > 0 ? points.speed : std::nullopt;
        return points;
    }

    void read_whole_program(const YamlNode& node, const Suite& devices) {
        check_keys(node, keys::whole_program, mistakes_);
        AssignedExercise exercise{devices, "", read_points(node)};
        exercise.suite.class_rules = rules_;
        exercise.suite.class_rules->looks_past_faults = exercise.points.clean.has_value();
        const Program& program = exercise.program.emplace(
            read_program(node, absolute(file_).parent_path(), hidden_ == HiddenCases::included,
                         exercise.suite, mistakes_));
        exercise.file =
            program.files.empty() ? "" : std::filesystem::path(program.files[0]).filename();
        if (!names_.insert(exercise.suite.name).second) {
            mistakes_.add(node.place, fmt::format("{} is listed twice", exercise.suite.name));
        }
        if (exercise.points.speed && !program.reference && hidden_ == HiddenCases::left_out) {
            assignment_.remarks.push_back("the points for the speed of " + exercise.suite.name +
                                          " are left out");
            exercise.points.speed.reset();
        } else if (exercise.points.speed && node.find(keys::reference.name) == nullptr) {
            mistakes_.add(node.place,
                          "points for speed need a 'reference', which is your own solution");
        }
        exercise.speed_against = exercise.points.speed ? "the instructor's solution" : "";
        assignment_.exercises.push_back(std::move(exercise));
    }

    // A case that it cannot pass would cost every student points.
    void try_own_solution(const YamlNode& node, AssignedExercise& exercise) {
        const YamlNode* blamed =
            node.find(exercise.program ? keys::reference.name : keys::hidden.name);
        std::vector<std::string> faults;
        if (exercise.program) {
            faults =
                try_reference(exercise.suite, *exercise.program, exercise.points.clean.has_value());
        } else if (hidden_ == HiddenCases::included) {
            faults = unfair_cases(exercise.suite);
        }
        for (const std::string& fault : faults) {
            mistakes_.add((blamed != nullptr ? blamed : &node)->place, fault);
        }
    }

    std::optional<Suite> read_suite(const YamlNode& exercise, const Suite& devices) {
        const YamlNode* name = exercise.find(keys::exercise.name);
        if (name != nullptr && check_kind(*name, YamlNode::Kind::scalar, "exercise", mistakes_)) {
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
        read_setting(node, keys::speed_against, against, mistakes_);
        const VariantDescription* variant = find_by_name(variants, against);
        if (variant == nullptr || variant->role != Role::ours) {
            mistakes_.add(node.find(keys::speed_against.name)->place,
                          variant != nullptr
                              ? against + " is a peer; name one of the lab's own variants"
                              : fmt::format("{} has no variant {}{}", edge.lab, in_quotes(against),
                                            suggestion(against, names_of(variants))));
        }
        const Session timed = listed_cases(node, keys::speed_case.name, suite);
        if (timed.cases.size() > 1) {
            mistakes_.add(node.find(keys::speed_case.name)->place, "speed_case must be one case");
        }
        exercise.speed_against = exercise.points.speed && variant != nullptr ? variant->name : "";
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
        if (!check_keys(node, keys::lab_exercise, mistakes_)) {
            return;
        }
        const Points points = read_points(node);
        std::optional<Suite> suite = read_suite(node, devices);
        if (!suite) {
            return;
        }
        const std::string usual_file = suite->edge_cases.front().variant + ".cu";
        AssignedExercise exercise{std::move(*suite), usual_file, points};
        read_setting(node, keys::file, exercise.file, mistakes_);
        read_speed(node, exercise);
        ClassRules rules = rules_;
        rules.looks_past_faults = points.clean.has_value();
        if (const Session hidden = listed_cases(node, keys::hidden.name, exercise.suite);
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
            return exercise.points.speed && !exercise.program && exercise.suite.is_on_gpu();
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

double Assignment::tested_points() const {
    double sum = 0;
    for (const AssignedExercise& exercise : exercises) {
        sum += exercise.points.sum();
    }
    return sum;
}

double Assignment::possible_points() const {
    double sum = tested_points();
    for (const auto& [name, points] : by_hand) {
        sum += points;
    }
    return sum;
}

std::vector<std::string> Assignment::file_names() const {
    std::vector<std::string> names;
    for (const AssignedExercise& exercise : exercises) {
        for (const std::filesystem::path file :
             exercise.program ? exercise.program->files : std::vector{exercise.file}) {
            names.push_back(file.filename());
        }
    }
    return names;
}

Assignment load_assignment(const std::filesystem::path& file, RunOptions options,
                           HiddenCases hidden, std::uint64_t memory) {
    return AssignmentReader(file, hidden, memory).read(std::move(options));
}

} // namespace gpulab::host
