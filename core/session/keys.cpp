#include "session/keys.h"

namespace gpulab::host {

std::optional<std::string> parse_text(std::string_view text) {
    return trim(text).empty() ? std::nullopt : std::optional(std::string(trim(text)));
}

bool check_keys(const YamlNode& map, const Mapping& mapping, Mistakes& mistakes) {
    if (!check_kind(map, YamlNode::Kind::map, mapping.owner, mistakes)) {
        return false;
    }
    std::vector<std::string> known;
    for (const Key& key : mapping.keys) {
        known.emplace_back(key.name);
        if (key.is_required && map.find(key.name) == nullptr) {
            mistakes.add(map.place,
                         fmt::format("{} needs '{}': {}", mapping.owner, key.name, key.help));
        }
    }
    for (const YamlEntry& entry : map.entries) {
        const std::string& typed = entry.key->text;
        if (std::ranges::count(known, lower_case(typed)) == 0 &&
            !(mapping.ignores_x_keys && typed.starts_with("x-"))) {
            mistakes.add(entry.key->place, fmt::format("{} has no key {}{}", mapping.owner,
                                                       in_quotes(typed), suggestion(typed, known)));
        }
    }
    return true;
}

std::vector<const YamlNode*> items_of(const YamlNode& map, const Key& key, Mistakes& mistakes) {
    const YamlNode* list = map.find(key.name);
    if (list == nullptr) {
        return {};
    }
    if (list->kind == YamlNode::Kind::empty ||
        (list->kind == YamlNode::Kind::list && list->items.empty())) {
        mistakes.add(list->place, fmt::format("the list of {} is empty", key.name));
        return {};
    }
    return one_or_many(*list);
}

std::span<const YamlEntry> entries_of(const YamlNode& map, const Key& key, Mistakes& mistakes) {
    const YamlNode* node = map.find(key.name);
    if (node == nullptr || (key.form.may_be_empty && node->kind == YamlNode::Kind::empty) ||
        !check_kind(*node, YamlNode::Kind::map, key.name, mistakes)) {
        return {};
    }
    return node->entries;
}

} // namespace gpulab::host
