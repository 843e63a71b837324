#include "session/overrides.h"

#include "common/names.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::host {
namespace {

using Names = std::set<std::string>;

std::string suggest(std::string_view typed, const Names& names) {
    return suggestion(typed, std::vector(names.begin(), names.end()));
}

// The start of a message about a name that none of the groups knows.
std::string no_lab_has(const std::vector<Group>& groups, std::string_view what) {
    const LabDescription* lab = groups.front().lab;
    return std::ranges::all_of(groups, [&](const Group& group) { return group.lab == lab; })
               ? fmt::format("{} has no {}", lab->name, what)
               : fmt::format("no lab in the session has a {}", what);
}

void keep_variants(const std::vector<std::string>& wanted, std::vector<Group>& groups,
                   bool whole_session, Mistakes& mistakes) {
    Names listed;
    Names offered;
    for (Group& group : groups) {
        for (const VariantDescription& variant : group.lab->variants) {
            offered.insert(variant.name);
        }
        std::erase_if(group.variants, [&](const VariantDescription* variant) {
            listed.insert(lower_case(variant->name));
            return std::ranges::none_of(
                wanted, [&](const auto& name) { return same_name(name, variant->name); });
        });
    }
    for (const std::string& name : wanted) {
        if (!whole_session || listed.contains(lower_case(name))) {
            continue;
        }
        const bool exists =
            std::ranges::any_of(offered, [&](const auto& known) { return same_name(known, name); });
        mistakes.add(mistakes.source("--variant"),
                     exists ? "no run of the session lists the variant " + in_quotes(name)
                            : fmt::format("{} {}{}", no_lab_has(groups, "variant"), in_quotes(name),
                                          suggest(name, offered)));
    }
}

// A value in brackets or braces is YAML, and so a sweep. Any other is taken as it stands.
YamlPtr parse_value(std::string_view text, const Place& place, Mistakes& mistakes) {
    if ((text.starts_with('[') && text.ends_with(']')) ||
        (text.starts_with('{') && text.ends_with('}'))) {
        return parse_yaml(text, place, mistakes);
    }
    return std::make_shared<YamlNode>(YamlNode{
        text.empty() ? YamlNode::Kind::empty : YamlNode::Kind::scalar, place, std::string(text)});
}

void set_param(std::string_view name, const YamlNode& value, std::vector<Group>& groups,
               bool whole_session, const Place& place, Mistakes& mistakes) {
    std::map<const ParamDescription*, std::shared_ptr<const Sweep>> sweeps;
    for (Group& group : groups) {
        const ParamDescription* param = find_by_name(group.lab->params, name);
        if (!param) {
            continue;
        }
        auto& sweep = sweeps[param];
        if (!sweep) {
            const std::size_t before = mistakes.count();
            Sweep read = read_sweep(value, *param, std::filesystem::current_path(), mistakes);
            read.values.resize(mistakes.count() == before ? read.values.size() : 0);
            sweep = std::make_shared<Sweep>(std::move(read));
        }
        if (group.set(sweep)) {
            group.overridden = true;
            group.expect.clear(); // they were the answers for other parameters
        }
    }
    if (sweeps.empty() && whole_session) {
        Names known;
        for (const Group& group : groups) {
            const auto names = names_of(group.lab->params);
            known.insert(names.begin(), names.end());
        }
        mistakes.add(place, fmt::format("{} {}{}", no_lab_has(groups, "parameter"), in_quotes(name),
                                        suggest(name, known)));
    }
}

} // namespace

void apply_overrides(const Overrides& overrides, std::vector<Group>& groups, Mistakes& mistakes) {
    // A name may belong to a run that a mistake has removed.
    const bool whole_session = mistakes.count() == 0;
    if (!overrides.variants.empty()) {
        keep_variants(overrides.variants, groups, whole_session, mistakes);
        std::erase_if(groups, [](const Group& group) { return group.variants.empty(); });
    }
    Names already_set;
    for (const std::string_view setting : overrides.settings) {
        const Place place = mistakes.source(fmt::format("--set {}", setting));
        const std::size_t equals = setting.find('=');
        const std::string_view name = trim(setting.substr(0, equals));
        if (equals == std::string_view::npos) {
            mistakes.add(place, "write it as PARAM=VALUE");
        } else if (!already_set.insert(lower_case(name)).second) {
            mistakes.add(
                place,
                fmt::format("{0} is set twice; for a sweep, write --set '{0}=[1, 2]'", name));
        } else if (const YamlPtr value = parse_value(setting.substr(equals + 1), place, mistakes)) {
            set_param(name, *value, groups, whole_session && !groups.empty(), place, mistakes);
        }
    }
    double cases = 0;
    for (Group& group : groups) {
        group.seed = overrides.seed.value_or(group.seed);
        group.timeout = overrides.timeout.value_or(group.timeout);
        cases += group.case_count();
        check_case_count(cases, group.place, mistakes);
    }
}

} // namespace gpulab::host
