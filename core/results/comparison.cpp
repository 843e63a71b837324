#include "results/comparison.h"

#include "common/names.h"
#include "model/expect.h"
#include "results/compare_counts.h"
#include "results/compare_times.h"
#include "results/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace gpulab::host {
namespace {

using Cases = std::vector<const CaseResult*>;

struct Pair {
    const CaseResult* before; // either may be null
    const CaseResult* after;
};

// Pairs the results of one id. A scheduler may lend other cards each time, so a card that the
// baseline lacks stands in for one that has gone, of its own model if there is one.
void pair_devices(const Cases& before, const Cases& after, std::vector<Pair>& pairs) {
    std::multimap<std::string, const CaseResult*> unclaimed;
    for (const CaseResult* old : before) {
        unclaimed.emplace(device_key(old->device), old);
    }
    const auto claim = [&](auto found) {
        return found == unclaimed.end() ? nullptr : unclaimed.extract(found).mapped();
    };
    const std::size_t first = pairs.size();
    for (const CaseResult* now : after) {
        pairs.push_back({claim(unclaimed.find(device_key(now->device))), now});
    }
    const auto for_each_unpaired = [&](auto partner_of) {
        for (Pair& pair : std::span(pairs).subspan(first)) {
            pair.before = pair.before ? pair.before : partner_of(pair.after->device.name);
        }
    };
    for_each_unpaired([&](const std::string& model) {
        return claim(std::ranges::find_if(
            unclaimed, [&](const auto& old) { return old.second->device.name == model; }));
    });
    for_each_unpaired([&](const std::string&) { return claim(unclaimed.begin()); });
    // One good card can be the baseline of a whole cluster.
    for_each_unpaired([&](const std::string& model) -> const CaseResult* {
        const auto alike = std::ranges::find_if(
            before, [&](const CaseResult* old) { return old->device.name == model; });
        return alike != before.end() ? *alike : before.empty() ? nullptr : before.front();
    });
    for (const auto& [key, old] : unclaimed) {
        pairs.push_back({old, nullptr});
    }
}

std::vector<Pair> pair_cases(const Results& before, const Results& after) {
    std::map<std::string_view, std::size_t> order;
    std::vector<std::pair<Cases, Cases>> by_id;
    const auto of_id = [&](const CaseResult& result) -> auto& {
        const std::size_t index = order.emplace(result.id, order.size()).first->second;
        by_id.resize(order.size());
        return by_id[index];
    };
    for (const CaseResult& result : after.cases) {
        of_id(result).second.push_back(&result);
    }
    for (const CaseResult& result : before.cases) {
        of_id(result).first.push_back(&result);
    }
    std::vector<Pair> pairs;
    for (const auto& [old, now] : by_id) {
        pair_devices(old, now, pairs);
    }
    return pairs;
}

// The distinct values of one field over a run's devices.
std::string of_devices(const Results& results, std::string DeviceIdentity::* field) {
    std::set<std::string> distinct;
    for (const CaseResult& result : results.cases) {
        distinct.insert(result.device.*field);
    }
    distinct.erase("");
    return join_words(std::vector(distinct.begin(), distinct.end()), "and");
}

std::vector<EnvironmentChange> environment_changes(const Results& before, const Results& after) {
    std::vector<EnvironmentChange> changes;
    const auto note = [&](const std::string& name, const std::string& old, const std::string& now) {
        if (old != now) {
            changes.push_back({name, old.empty() ? "none" : old, now.empty() ? "none" : now});
        }
    };
    const Named<std::string DeviceIdentity::*> fields{{"device", &DeviceIdentity::name},
                                                      {"driver", &DeviceIdentity::driver},
                                                      {"host", &DeviceIdentity::host},
                                                      {"uuid", &DeviceIdentity::uuid}};
    for (const auto& [name, field] : fields) {
        note(name, of_devices(before, field), of_devices(after, field));
    }
    std::map<std::string, std::pair<std::string, std::string>> versions;
    for (const auto& [name, version] : before.environment) {
        versions[name].first = version;
    }
    for (const auto& [name, version] : after.environment) {
        versions[name].second = version;
    }
    for (const auto& [name, both] : versions) {
        note(name, both.first, both.second);
    }
    note("seed", to_text(before.seed), to_text(after.seed));
    return changes;
}

// Names each entry of `before` that `after` lacks or gives another value.
template <class Agree>
std::string differences(const Named<Scalar>& before, const Named<Scalar>& after, Agree agree) {
    std::vector<std::string> found;
    for (const auto& [name, old] : before) {
        const Scalar* now = find_named(after, name);
        if (!now || (to_text(old) != to_text(*now) && !agree(name, old, *now))) {
            found.push_back(fmt::format("{} was {} and is {}", name, to_text(old),
                                        now ? to_text(*now) : "absent"));
        }
    }
    return join_words(found, "and");
}

std::string changed_answers(const CaseResult& before, const CaseResult& after) {
    return differences(before.values, after.values,
                       [&](const std::string& name, const Scalar& old, const Scalar& now) {
                           const auto tolerance = [&](const CaseResult& result) {
                               const double* stated = find_named(result.tolerances, name);
                               return stated ? *stated : 0;
                           };
                           return answers_agree(old, now,
                                                std::min(tolerance(before), tolerance(after)));
                       });
}

std::string outcome_of(const CaseResult& result) {
    return fmt::format("{}{}{}", to_text(result.status), result.reason.empty() ? "" : ": ",
                       result.reason);
}

class Comparer {
public:
    Comparer(const Baseline& baseline, const Results& results)
        : rules_(baseline.rules), same_seed_(baseline.results.seed == results.seed),
          several_devices_(baseline.results.devices.size() > 1 || results.devices.size() > 1) {}

    CaseChange change_of(const Pair& pair) {
        const CaseResult& latest = pair.after ? *pair.after : *pair.before;
        CaseChange change{latest.id, several_devices_ ? device_title(latest.device) : ""};
        const bool passed_before = pair.before && pair.before->status == Status::passed;
        if (!pair.after) {
            change.change = passed_before ? Change::missing : Change::removed;
            change.detail = passed_before ? "passed before, and has no result now" : "";
        } else if (passed_before && latest.status == Status::passed) {
            compare_passes(*pair.before, latest, change);
        } else if (passed_before || is_failure(latest.status)) {
            change.change = passed_before ? Change::broken : Change::failing;
            change.detail = fmt::format(
                "{}, now {}",
                pair.before ? fmt::format("{} before", to_text(pair.before->status)) : "new",
                outcome_of(latest));
            change.rerun = latest.rerun;
        } else if (!pair.before || pair.before->status != latest.status) {
            change.change = !pair.before                      ? Change::added
                            : latest.status == Status::passed ? Change::fixed
                                                              : Change::removed;
            change.detail = outcome_of(latest);
        }
        return change;
    }

    void finish(Comparison& comparison) const {
        comparison.compared = compared_;
        for (const auto& [reason, count] : untimed_) {
            comparison.notes.push_back(fmt::format("The times of {} case{} are not compared: {}.",
                                                   count, count == 1 ? "" : "s", reason));
        }
        if (timed_differently_ > 0) {
            comparison.notes.push_back(fmt::format(
                "{} case{} timed in several processes in one run, and in a single process in the "
                "other, so a small change cannot be told from noise.",
                timed_differently_, timed_differently_ == 1 ? " was" : "s were"));
        }
        if (uncounted_ > 0) {
            comparison.notes.push_back(fmt::format(
                "The counts of {} case{} are not compared: only one of the runs had --profile.",
                uncounted_, uncounted_ == 1 ? "" : "s"));
        }
    }

private:
    // Estimates repeat exactly, so any change beyond the threshold comes from the code.
    void compare_estimates(const CaseResult& before, const CaseResult& after,
                           CaseChange& change) const {
        if (!before.estimate || !after.estimate || before.estimate->gpu != after.estimate->gpu) {
            return;
        }
        const double old = before.estimate->microseconds, now = after.estimate->microseconds;
        if (std::abs(now - old) > rules_.threshold * old &&
            (now > old || change.change != Change::slower)) {
            const Change direction = now > old ? Change::slower : Change::faster;
            change.detail = fmt::format(
                "estimated time on {} {:.1f} -> {:.1f} us ({:+.1f}%), limited by {}{}",
                after.estimate->gpu, old, now, (now / old - 1) * 100, after.estimate->limited_by,
                change.change == direction ? "; " + change.detail
                : same_seed_               ? ""
                                           : " (the seeds differ)");
            change.change = direction;
        }
    }

    void compare_passes(const CaseResult& before, const CaseResult& after, CaseChange& change) {
        ++compared_;
        if (times_compare(before, after)) {
            constexpr std::array changes{Change::unchanged, Change::slower, Change::faster,
                                         Change::too_noisy};
            change.change = changes.at(static_cast<std::size_t>(
                compare_times(*before.time, *after.time, rules_.threshold, after.role)));
            change.old_ms = before.time->median_ms;
            change.new_ms = after.time->median_ms;
            timed_differently_ +=
                (before.time->processes > 1) != (after.time->processes > 1) ? 1 : 0;
        }
        if (before.profile && after.profile) {
            const auto [rises, falls] =
                compare_counts(*before.profile, *after.profile, rules_.threshold);
            if (!rises.empty() || !falls.empty()) {
                change.change = rises.empty() ? Change::faster : Change::slower;
                change.detail =
                    (rises.empty() ? falls : rises) + (same_seed_ ? "" : " (the seeds differ)");
            }
        } else if (before.profile || after.profile) {
            ++uncounted_;
        }
        compare_estimates(before, after, change);
        if (const std::string answers = changed_answers(before, after); !answers.empty()) {
            change.change = Change::changed_answer;
            change.detail = answers + (same_seed_ ? "" : " (the seeds differ)");
        }
        // An id leaves defaults out, so a changed default is a likely cause that it cannot show.
        const std::string defaults =
            differences(before.params, after.params,
                        [&](const std::string& name, const Scalar&, const Scalar&) {
                            return std::ranges::count(after.given, name) > 0;
                        });
        if (change.change != Change::unchanged && !defaults.empty()) {
            change.detail +=
                fmt::format("{}the default {}", change.detail.empty() ? "" : "; ", defaults);
        }
    }

    bool times_compare(const CaseResult& before, const CaseResult& after) {
        const auto is_timed = [](const CaseResult& result) {
            return result.time && result.time->median_ms > 0;
        };
        if (after.role == Role::cpu_peer || (!is_timed(before) && !is_timed(after))) {
            return false;
        }
        if (!is_timed(before) || !is_timed(after)) {
            ++untimed_["only one of the runs timed them"];
        } else if (before.device.name != after.device.name && !rules_.any_device) {
            ++untimed_["the GPU models differ; --any-device compares them all the same"];
        } else if (before.time->method != after.time->method) {
            ++untimed_["they were timed by different methods"];
        } else {
            return true;
        }
        return false;
    }

    ComparisonRules rules_;
    bool same_seed_;
    bool several_devices_;
    std::size_t compared_ = 0;
    std::size_t uncounted_ = 0;
    std::size_t timed_differently_ = 0;
    std::map<std::string, std::size_t> untimed_; // by reason
};

} // namespace

std::string_view to_text(Change change) {
    constexpr std::array names{"broken",  "missing",   "changed_answer", "slower",
                               "failing", "too_noisy", "faster",         "fixed",
                               "added",   "removed",   "unchanged"};
    return names.at(static_cast<std::size_t>(change));
}

Comparison compare(const Baseline& baseline, const Results& results) {
    Comparison comparison{baseline.origin, baseline.rules.threshold,
                          environment_changes(baseline.results, results)};
    Comparer comparer(baseline, results);
    std::map<Change, std::vector<CaseChange>> by_change;
    for (const Pair& pair : pair_cases(baseline.results, results)) {
        if (pair.after || !baseline.rules.partial) {
            CaseChange change = comparer.change_of(pair);
            by_change[change.change].push_back(std::move(change));
        }
    }
    for (auto& [change, cases] : by_change) {
        std::ranges::move(cases, std::back_inserter(comparison.cases));
    }
    comparer.finish(comparison);
    comparison.complete = results.absent.empty();
    for (const std::string& absent : baseline.results.absent) {
        comparison.notes.push_back("Absent from the baseline: " + absent);
    }
    for (const std::string& absent : results.absent) {
        comparison.notes.push_back("Absent from the new results: " + absent);
    }

    return comparison;
}

std::size_t count_regressions(const Comparison& comparison) {
    return std::ranges::count_if(comparison.cases, is_regression, &CaseChange::change);
}

ExitCode judge(const Comparison& comparison) {
    if (count_regressions(comparison) > 0) {
        return ExitCode::failed;
    }
    return comparison.compared > 0 && comparison.complete ? ExitCode::passed : ExitCode::no_verdict;
}

} // namespace gpulab::host
