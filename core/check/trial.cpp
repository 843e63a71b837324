#include "check/trial.h"

#include "check/cache.h"
#include "check/limits.h"

#include <fmt/format.h>

namespace gpulab::host {

namespace {

// Nothing if it passes.
std::optional<std::string> failure_of(const Suite& suite, const Case& one, DeviceWorker& worker,
                                      std::uint64_t& steps_left) {
    const TemporaryFolder artifacts = scratch_folder();
    const CaseOutcome outcome =
        worker.run(one, {.out = artifacts.path(),
                         .checks_variant = true,
                         .step_limit = std::min(steps_left, steps_in(one.timeout)),
                         .profile = true});
    if (outcome.steps > steps_left) {
        throw TimeIsUp();
    }
    steps_left -= outcome.steps;
    const CaseResult& result = outcome.result;
    if (result.status == Status::timeout) {
        worker.discard();
        return fmt::format("it does not finish within the timeout of {:g} s. Choose a smaller "
                           "case, or a longer timeout",
                           std::chrono::duration<double>(one.timeout).count());
    }
    if (result.status != Status::passed) {
        worker.discard();
        return result.reason;
    }
    const auto broken =
        result.profile ? broken_limit(suite.rules, one.limits, *result.profile) : std::nullopt;
    return broken ? std::optional(broken->message) : std::nullopt;
}

} // namespace

std::vector<std::string> unfair_cases(const Suite& suite) {
    const ClassRules rules = suite.class_rules.value_or(ClassRules());
    Confinement confinement{.memory = rules.memory};
    std::uint64_t steps_left = std::numeric_limits<std::uint64_t>::max();
    if (rules.time) {
        // A solution also runs the edge cases, and on the emulator every case in more orders.
        confinement.time_left = std::make_shared<std::chrono::nanoseconds>(*rules.time / 2);
        steps_left = steps_in(*rules.time / 2) / thread_orders;
    }
    DeviceWorker worker(suite.choice.devices.front(), suite.work.catalog, confinement);
    std::vector<std::string> sentences;
    for (const Case& one : suite.cases()) {
        if (one.expect.empty() && std::ranges::count(suite.edge_cases, one.id, &Case::id) > 0) {
            continue;
        }
        try {
            if (const auto failure = failure_of(suite, one, worker, steps_left)) {
                sentences.push_back(
                    fmt::format("the lab's own variant fails {}: {}", one.id, *failure));
            }
        } catch (const TimeIsUp&) {
            sentences.push_back(fmt::format(
                "by {}, the lab's own variant has used too much of the {:g} s that a student has "
                "for this exercise. Choose smaller cases, or a longer time_per_student",
                one.id,
                std::chrono::duration<double>(rules.time.value_or(std::chrono::milliseconds()))
                    .count()));
            break;
        }
    }
    return sentences;
}

} // namespace gpulab::host
