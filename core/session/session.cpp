#include "session/session.h"

#include "common/names.h"
#include "session/overrides.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace gpulab::host {
namespace {

namespace fs = std::filesystem;

// One value from each of a group's sweeps.
using Choice = std::vector<std::size_t>;

bool advance(Choice& choice, const Group& group) {
    for (std::size_t i = choice.size(); i-- > 0;) {
        if (++choice[i] < group.sweeps[i]->values.size()) {
            return true;
        }
        choice[i] = 0;
    }
    return false;
}

// All that the group's variants share at one choice of values.
Case case_without_variant(const Group& group, const Choice& choice) {
    Case shared{.lab = group.lab->name,
                .expect = group.expect,
                .needs = group.needs,
                .may_skip = group.may_skip,
                .seed = group.seed,
                .timeout = group.timeout};
    for (const ParamDescription& param : group.lab->params) {
        const auto sweep = std::ranges::find(group.sweeps, &param, &Sweep::param);
        if (sweep != group.sweeps.end()) {
            const SweepValue& value = (*sweep)->values[choice[sweep - group.sweeps.begin()]];
            shared.given.emplace_back(param.name, value.given);
            shared.params.emplace_back(param.name,
                                       value.path.empty() ? value.given : Scalar(value.path));
        } else if (param.fallback) {
            shared.params.emplace_back(param.name, *param.fallback);
        }
    }
    std::ranges::sort(shared.given, {},
                      [](const auto& entry) -> const std::string& { return entry.first; });
    return shared;
}

std::string id_suffix(const Named<Scalar>& given) {
    std::string suffix;
    for (const auto& [name, value] : given) {
        suffix += fmt::format("{}{}={}", suffix.empty() ? '[' : ',', name, to_text(value));
    }
    return suffix.empty() ? suffix : suffix + ']';
}

// Multiplies the groups out, and remembers where each case came from.
class CaseList {
public:
    CaseList(std::span<const std::string> filters, Mistakes& mistakes)
        : filters_(filters), unused_filters_(filters.begin(), filters.end()), mistakes_(mistakes) {}

    void add(const Group& group) {
        if (std::ranges::any_of(group.sweeps,
                                [](const auto& sweep) { return sweep->values.empty(); })) {
            return;
        }
        Choice choice(group.sweeps.size());
        do {
            const Case shared = case_without_variant(group, choice);
            const std::string suffix = id_suffix(shared.given);
            for (const VariantDescription* variant : group.variants) {
                std::string id = fmt::format("{}/{}{}", shared.lab, variant->name, suffix);
                if (is_new(id, group) && is_wanted(id)) {
                    Case& added = cases_.emplace_back(shared);
                    added.id = std::move(id);
                    added.variant = variant->name;
                    added.role = variant->role;
                    added.needs.insert(added.needs.end(), variant->needs.begin(),
                                       variant->needs.end());
                    groups_.push_back(&group);
                }
            }
        } while (advance(choice, group));
    }

    void check_filters() {
        for (const std::string& filter : unused_filters_) {
            mistakes_.add(mistakes_.source("--filter"),
                          fmt::format("{} matches no case; a pattern covers the whole of an id "
                                      "such as {}, with * for any text",
                                      in_quotes(filter), in_quotes(first_id_)));
        }
    }

    void plan(const Planner& planner) {
        const std::vector<Plan> plans = cases_.empty() ? std::vector<Plan>{} : planner(cases_);
        std::set<std::pair<const Group*, std::string>> reported; // one is enough for a whole sweep
        for (std::size_t i = 0; i < plans.size(); ++i) {
            Case& planned = cases_.at(i);
            planned.needs.insert(planned.needs.end(), plans[i].needs.begin(), plans[i].needs.end());
            planned.limits = plans[i].limits;
            for (const auto& [param, message] : plans[i].mistakes) {
                if (reported.emplace(groups_[i], param).second) {
                    mistakes_.add(place_of(param, planned, *groups_[i]),
                                  fmt::format("{} (in {})", message, planned.id));
                }
            }
        }
    }

    std::vector<fs::path> inputs() const {
        std::set<std::string> paths;
        for (std::size_t i = 0; i < cases_.size(); ++i) {
            for (const auto& sweep : groups_[i]->sweeps) {
                if (sweep->param->type == ParamType::path) {
                    paths.insert(to_text(*find_named(cases_[i].params, sweep->param->name)));
                }
            }
        }
        return {paths.begin(), paths.end()};
    }

    std::vector<Case> take() { return std::move(cases_); }

private:
    bool is_new(const std::string& id, const Group& group) {
        first_id_ = first_id_.empty() ? id : first_id_;
        const auto [entry, inserted] = seen_.emplace(id, &group);
        const Group& first = *entry->second;
        // --set may turn different cases into the same one, which is no fault of the session.
        const bool merged = &first != &group && (first.overridden || group.overridden);
        if (!inserted && !merged && last_duplicate_group_ != &group) {
            last_duplicate_group_ = &group;
            mistakes_.add(group.place,
                          &first == &group
                              ? fmt::format("duplicate case {}: a sweep repeats a value", id)
                              : fmt::format("duplicate case {}: it is first given at {}", id,
                                            to_text(first.place)));
        }
        return inserted;
    }

    bool is_wanted(const std::string& id) {
        bool wanted = filters_.empty();
        for (const std::string& filter : filters_) {
            if (matches_pattern(filter, id)) {
                unused_filters_.erase(filter);
                wanted = true;
            }
        }
        return wanted;
    }

    static Place place_of(const std::string& param, const Case& planned, const Group& group) {
        for (const auto& sweep : group.sweeps) {
            if (sweep->param->name == param) {
                return std::ranges::find(sweep->values, *find_named(planned.given, param),
                                         &SweepValue::given)
                    ->place;
            }
        }
        return group.place;
    }

    std::span<const std::string> filters_;
    std::set<std::string> unused_filters_;
    Mistakes& mistakes_;
    std::vector<Case> cases_;
    std::vector<const Group*> groups_; // one for each case
    std::unordered_map<std::string, const Group*> seen_;
    std::string first_id_;
    const Group* last_duplicate_group_ = nullptr;
};

void fill_session(Session& session, std::vector<Group>& groups, const Overrides& overrides,
                  const Planner& planner, Mistakes& mistakes) {
    session.seed = overrides.seed.value_or(session.seed);
    apply_overrides(overrides, groups, mistakes);
    CaseList list(overrides.filters, mistakes);
    for (const Group& group : groups) {
        list.add(group);
    }
    if (mistakes.count() == 0) {
        list.check_filters();
    }
    list.plan(planner);
    session.inputs = list.inputs();
    session.cases = list.take();
}

} // namespace

Session load_sessions(std::span<const fs::path> files, std::span<const LabDescription> labs,
                      const Overrides& overrides, const Planner& planner) {
    Mistakes mistakes;
    GroupReader reader(labs, mistakes);
    Session session{.files = {files.begin(), files.end()}};
    std::vector<Group> groups;
    for (const fs::path& file : files) {
        const YamlPtr root = read_yaml_file(file, "session", mistakes);
        if (!root) {
            continue;
        }
        SessionFile read = reader.read_session(*root, fs::absolute(file).parent_path());
        session.seed = &file == files.data() ? read.seed : session.seed;
        session.name += session.name.empty() ? "" : " + ";
        session.name += read.name.empty() ? file.stem().string() : read.name;
        std::ranges::move(read.groups, std::back_inserter(groups));
    }
    fill_session(session, groups, overrides, planner, mistakes);
    mistakes.throw_if_any();
    return session;
}

Session session_of_variant(const LabDescription& lab, const std::string& variant,
                           const YamlNode& cases, const fs::path& folder,
                           const Overrides& overrides, const Planner& planner, Mistakes& mistakes) {
    GroupReader reader({&lab, 1}, mistakes);
    std::vector<Group> groups = reader.read_variant_cases(lab, variant, cases, folder);
    Session session;
    fill_session(session, groups, overrides, planner, mistakes);
    return session;
}

Session session_of_lab(std::string_view lab, std::span<const LabDescription> labs,
                       const Overrides& overrides, const Planner& planner) {
    Mistakes mistakes;
    const YamlNode name{YamlNode::Kind::scalar, mistakes.source("--lab"), std::string(lab)};
    const auto group = GroupReader(labs, mistakes).group_of_lab(name, {});
    mistakes.throw_if_any();
    Session session{.name = group->lab->name};
    std::vector groups{*group};
    fill_session(session, groups, overrides, planner, mistakes);
    mistakes.throw_if_any();
    return session;
}

} // namespace gpulab::host
