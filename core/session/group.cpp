#include "session/group.h"

#include "common/errors.h"
#include "common/names.h"
#include "common/numbers.h"
#include "gate/gate.h"
#include "model/catalog.h"
#include "session/session_keys.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab::host {
namespace {

using Kind = YamlNode::Kind;
using Keys = std::vector<std::string>;

// A lab does not declare its values' types, so the spelling decides.
std::optional<Scalar> parse_answer(std::string_view text) {
    constexpr std::size_t longest_word = 200;
    if (const auto integer = parse_integer(text)) {
        return integer_scalar(*integer);
    }
    if (const auto real = parse_real(text)) {
        return *real;
    }
    const bool mistyped_number = text.find_first_not_of("0123456789+-^_., ") == std::string::npos;
    return mistyped_number || text.size() > longest_word ? std::nullopt
                                                         : std::optional<Scalar>(std::string(text));
}

constexpr ValueType<Scalar> answer_type{parse_answer, "a number such as 1_000 or 0.5, or a word",
                                        values::any.scalar};

} // namespace

bool Group::set(std::shared_ptr<const Sweep> sweep) {
    for (auto& old : sweeps) {
        if (old->param == sweep->param) {
            old = std::move(sweep);
            return true;
        }
    }
    sweeps.push_back(std::move(sweep));
    return false;
}

double Group::case_count() const {
    // A sweep that mistakes have emptied counts as one, so that the limit still bounds the rest.
    auto count = static_cast<double>(std::max<std::size_t>(variants.size(), 1));
    for (const auto& sweep : sweeps) {
        count *= static_cast<double>(std::max<std::size_t>(sweep->values.size(), 1));
    }
    return count;
}

SessionFile GroupReader::read_session(const YamlNode& root, const std::filesystem::path& folder) {
    folder_ = folder;
    SessionFile session;
    if (root.kind == Kind::empty) {
        mistakes_.add(root.place, "the session is empty; it needs 'runs', a list of labs to run");
        return session;
    }
    if (!check_keys(root, session_keys::session, mistakes_)) {
        return session;
    }
    if (const YamlNode* name = root.find(session_keys::name.name);
        name && check_kind(*name, Kind::scalar, "name", mistakes_)) {
        session.name = name->text;
    }
    read_setting(root, session_keys::seed, session.seed, mistakes_);
    Group defaults{.seed = session.seed};
    read_shared_keys(root, defaults);
    for (const YamlNode* run : items_of(root, session_keys::runs, mistakes_)) {
        read_run(*run, defaults, session.groups);
    }
    return session;
}

std::optional<Group> GroupReader::group_of_lab(const YamlNode& name, Group group) {
    group.lab = find_by_name(labs_, trim(name.text));
    if (!group.lab) {
        mistakes_.add(name.place, no_such_lab(name.text, labs_));
        return std::nullopt;
    }
    group.place = name.place;
    for (const VariantDescription& variant : group.lab->variants) {
        group.variants.push_back(&variant);
    }
    return group;
}

std::vector<Group> GroupReader::read_variant_cases(const LabDescription& lab,
                                                   const std::string& variant,
                                                   const YamlNode& cases,
                                                   const std::filesystem::path& folder) {
    folder_ = folder;
    std::vector<Group> groups;
    for (const YamlNode* entry : one_or_many(cases)) {
        const std::size_t before = mistakes_.count();
        Group group{entry->place, &lab, {find_by_name(lab.variants, variant)}};
        if (check_kind(*entry, Kind::map, "a case", mistakes_)) {
            read_params(*entry, group);
        }
        count_cases(group.case_count(), entry->place);
        if (mistakes_.count() == before) {
            groups.push_back(std::move(group));
        }
    }
    return groups;
}

void GroupReader::read_run(const YamlNode& run, const Group& session, std::vector<Group>& groups) {
    const std::size_t before_run = mistakes_.count();
    if (!check_keys(run, session_keys::run, mistakes_)) {
        return;
    }
    Group whole = session;
    read_shared_keys(run, whole);
    if (const YamlNode* lab = run.find(session_keys::lab.name);
        lab && check_kind(*lab, Kind::scalar, "lab", mistakes_)) {
        whole = group_of_lab(*lab, whole).value_or(whole);
    }
    read_lab_keys(run, whole);
    const bool run_is_valid = mistakes_.count() == before_run;

    const double cases_before = cases_;
    const YamlNode* cases = run.find(session_keys::cases.name);
    for (const YamlNode* entry :
         cases ? items_of(run, session_keys::cases, mistakes_) : std::vector{&run}) {
        const std::size_t before_entry = mistakes_.count();
        Group group = whole;
        group.place = entry->place;
        if (cases && check_keys(*entry, session_keys::one_case, mistakes_)) {
            read_shared_keys(*entry, group);
            read_lab_keys(*entry, group);
        }
        count_cases(group.case_count(), entry->place);
        if (run_is_valid && mistakes_.count() == before_entry) {
            groups.push_back(std::move(group));
        }
    }
    // A sweep costs time to read even if every entry of `cases` replaces it.
    count_cases(std::max(0.0, whole.case_count() - (cases_ - cases_before)), run.place);
}

void GroupReader::read_shared_keys(const YamlNode& map, Group& group) {
    read_setting(map, session_keys::timeout, group.timeout, mistakes_);
    read_setting(map, session_keys::may_skip, group.may_skip, mistakes_);
    if (const YamlNode* needs = map.find(session_keys::needs.name);
        needs && check_kind(*needs, Kind::map, "requires", mistakes_)) {
        read_requires(*needs, group);
    }
}

void GroupReader::read_lab_keys(const YamlNode& map, Group& group) {
    if (!group.lab) {
        return;
    }
    if (map.find(session_keys::variants.name) != nullptr) {
        read_variants(map, group);
    }
    // `params:` stays behind when its lines are commented out.
    if (const YamlNode* params = map.find(session_keys::params.name);
        params && params->kind != Kind::empty &&
        check_kind(*params, Kind::map, "params", mistakes_)) {
        read_params(*params, group);
    }
    if (const YamlNode* expect = map.find(session_keys::expect.name);
        expect && check_kind(*expect, Kind::map, "expect", mistakes_)) {
        read_expect(*expect, group);
    }
}

void GroupReader::read_variants(const YamlNode& map, Group& group) {
    const LabDescription& lab = *group.lab;
    group.variants.clear();
    for (const YamlNode* name : items_of(map, session_keys::variants, mistakes_)) {
        if (!check_kind(*name, Kind::scalar, "a variant", mistakes_)) {
            continue;
        }
        const VariantDescription* variant = find_by_name(lab.variants, trim(name->text));
        if (!variant) {
            mistakes_.add(name->place,
                          fmt::format("{} has no variant {}{}", lab.name, in_quotes(name->text),
                                      suggestion(name->text, names_of(lab.variants))));
        } else if (std::ranges::count(group.variants, variant) > 0) {
            mistakes_.add(name->place,
                          fmt::format("the variant {} is listed twice", variant->name));
        } else {
            group.variants.push_back(variant);
        }
    }
}

void GroupReader::read_params(const YamlNode& params, Group& group) {
    const LabDescription& lab = *group.lab;
    for (const auto& [key, value] : params.entries) {
        if (const ParamDescription* param = find_by_name(lab.params, key->text)) {
            group.set(std::make_shared<Sweep>(read_sweep(*value, *param, folder_, mistakes_)));
        } else {
            mistakes_.add(key->place,
                          fmt::format("{} has no parameter {}{}", lab.name, in_quotes(key->text),
                                      suggestion(key->text, names_of(lab.params))));
        }
    }
}

void GroupReader::read_expect(const YamlNode& expect, Group& group) {
    const Keys known = keys_of(group.lab->values);
    for (const YamlEntry& entry : expect.entries) {
        const std::string& typed = entry.key->text;
        const auto name =
            std::ranges::find_if(known, [&](const auto& key) { return same_name(key, typed); });
        if (name == known.end()) {
            mistakes_.add(entry.key->place,
                          fmt::format("{} has no value {} to expect{}", group.lab->name,
                                      in_quotes(typed), suggestion(typed, known)));
            continue;
        }
        std::erase_if(group.expect,
                      [&](const auto& inherited) { return inherited.first == *name; });
        group.expect.emplace_back(
            *name, read_value(*entry.value, answer_type, *name, mistakes_).value_or(false));
    }
}

void GroupReader::read_requires(const YamlNode& needs, Group& group) {
    const Keys known = session_keys::capabilities();
    for (const auto& [key, value] : needs.entries) {
        if (!check_kind(*value, Kind::scalar, in_quotes(key->text), mistakes_)) {
            continue;
        }
        try {
            group.needs.push_back(parse_need(key->text, value->text));
        } catch (const UsageError& error) {
            const bool key_is_known = std::ranges::count(known, lower_case(key->text)) > 0;
            mistakes_.add(key_is_known ? value->place : key->place, error.what());
        }
    }
}

void GroupReader::count_cases(double count, const Place& place) {
    cases_ += count;
    check_case_count(cases_, place, mistakes_);
}

} // namespace gpulab::host
