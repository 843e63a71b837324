// Reads the values of a YAML file's keys, and notes their mistakes.
#pragma once

#include "common/names.h"
#include "session/yaml_tree.h"

#include <fmt/format.h>

namespace gpulab::host {

// Stores the value under `key`, if there is one and `parse` can read it.
template <class T, class Parse>
void read_setting(const YamlNode& map, std::string_view key, Parse parse, std::string_view wanted,
                  T& setting, Mistakes& mistakes) {
    const YamlNode* node = map.find(key);
    if (!node || !check_kind(*node, YamlNode::Kind::scalar, key, mistakes)) {
        return;
    }
    if (const auto value = parse(node->text)) {
        const auto& parsed = *value; // `setting` may be optional too
        setting = parsed;
    } else {
        mistakes.add(node->place,
                     fmt::format("{} must be {}, not {}", key, wanted, in_quotes(node->text)));
    }
}

// The items of a list that must have at least one.
inline std::vector<const YamlNode*> items_of(const YamlNode& list, std::string_view what,
                                             Mistakes& mistakes) {
    if (list.kind == YamlNode::Kind::empty ||
        (list.kind == YamlNode::Kind::list && list.items.empty())) {
        mistakes.add(list.place, fmt::format("the list of {} is empty", what));
        return {};
    }
    return one_or_many(list);
}

} // namespace gpulab::host
