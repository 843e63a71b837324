#include "mark/judging/settings.h"

#include "common/numbers.h"
#include "run/run.h"

#include <fmt/ranges.h>

namespace gpulab::host {

Named<std::string> settings_of(const AssignedExercise& exercise) {
    const Suite& suite = exercise.suite;
    const ClassRules rules = suite.class_rules.value_or(ClassRules());
    const Fingerprint all = describe_run(suite.work, suite.choice, {}).fingerprint;
    const auto seconds = [](std::chrono::milliseconds time) {
        return fmt::format("{:g} s", std::chrono::duration<double>(time).count());
    };
    std::vector<std::string> limits; // a lab's are in its plugin
    for (const Case& one : exercise.program ? suite.cases() : std::vector<Case>()) {
        for (const Limit& limit : one.limits) {
            limits.push_back(fmt::format("{} {} {} {} {}", one.id, limit.count,
                                         limit.at_least.value_or(-1), limit.at_most.value_or(-1),
                                         limit.times));
        }
    }
    const bool is_estimated = suite.estimated_case && !exercise.speed_against.empty();
    return {
        {"cases", checksum(fmt::format("{} {} {}", all.session, rules.hidden.size(),
                                       exercise.program ? exercise.program->description() : ""))},
        {"inputs", all.inputs},
        {"timeout", seconds(suite.cases().front().timeout)},
        {"time_per_student",
         seconds(rules.time.value_or(std::chrono::milliseconds())) + " an exercise"},
        {"memory", format_bytes(rules.memory.value_or(0))},
        {"limits",
         checksum(fmt::format("{} {}", limits,
                              exercise.program ? suite.libraries : std::vector<std::string>()))},
        {"speed", checksum(exercise.speed_against +
                           (is_estimated ? suite.estimated_case->id + gpu_json(suite.gpu) : ""))},
        {"gpulab", checksum(fmt::format("{} {}", all.plugins, rules.sandbox.empty()))}};
}

std::string suite_sum(const AssignedExercise& exercise) {
    return checksum(fmt::format("{} {}", settings_of(exercise), exercise.points.clean.has_value()));
}

} // namespace gpulab::host
