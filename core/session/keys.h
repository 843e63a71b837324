// Describes the keys of a YAML file once, for its reader's checks and for its JSON Schema.
#pragma once

#include "common/names.h"
#include "common/numbers.h"
#include "session/yaml_tree.h"

#include <fmt/format.h>

namespace gpulab::host {

struct Mapping;

// What a value may look like: any of the forms that are given.
struct Form {
    std::string_view scalar{};        // the JSON Schema of a single value
    const Mapping* mapping = nullptr; // a map with known keys
    const Form* list_of = nullptr;
    const Form* named = nullptr;                   // a map from names to these
    std::vector<std::string> (*names)() = nullptr; // that such a map may have; null for any
    const Form* other = nullptr;
    bool may_be_empty = false;
};

struct Key {
    std::string_view name;
    std::string_view help;
    Form form;
    bool is_required = false;
};

struct Mapping {
    std::string_view owner; // for messages: "a session"
    std::span<const Key> keys;
    bool ignores_x_keys = false; // such as `x-sizes`, which can hold YAML's anchors
};

template <class T>
struct ValueType {
    std::optional<T> (*parse)(std::string_view);
    std::string_view wanted; // for messages: "true or false"
    std::string_view schema;
};

// A key with a single value.
template <class T>
struct Setting : Key {
    constexpr Setting(std::string_view key, ValueType<T> of, std::string_view about,
                      bool is_needed = false)
        : Key{key, about, {of.schema}, is_needed}, type(of) {}

    ValueType<T> type;
};

std::optional<std::string> parse_text(std::string_view text);

namespace values {

inline constexpr ValueType<std::string> text{parse_text, "a name",
                                             R"({"type": ["string", "number"]})"};
inline constexpr ValueType<std::uint64_t> seed{
    parse_unsigned, "a whole number from 0 to 2^64-1",
    R"({"type": ["integer", "string"], "minimum": 0, "pattern": "^\\s*\\+?[0-9][-+*^._ 0-9a-fA-FxX]*$"})"};
inline constexpr ValueType<bool> boolean{
    parse_boolean, "true or false",
    R"({"enum": [true, false, "true", "false", "yes", "no", "on", "off"]})"};
inline constexpr ValueType<std::chrono::milliseconds> duration{
    parse_duration, "a duration such as 500ms, 30s or 2m",
    R"({"type": ["number", "string"], "exclusiveMinimum": 0, "pattern": "^\\s*[0-9.][-+^._0-9eE]*\\s*(ms|s|m|h)?\\s*$"})"};

inline constexpr Form any{R"({"type": ["string", "number", "boolean"]})"};
inline constexpr Form one_text{text.schema};
inline constexpr Form texts{.scalar = text.schema, .list_of = &one_text};

} // namespace values

// False unless the node is a map. Notes each key that is unknown, or is required and missing.
bool check_keys(const YamlNode& map, const Mapping& mapping, Mistakes& mistakes);

// `what` names it in the message.
template <class T>
std::optional<T> read_value(const YamlNode& node, const ValueType<T>& type, std::string_view what,
                            Mistakes& mistakes) {
    if (!check_kind(node, YamlNode::Kind::scalar, what, mistakes)) {
        return std::nullopt;
    }
    std::optional<T> value = type.parse(node.text);
    if (!value) {
        mistakes.add(node.place,
                     fmt::format("{} must be {}, not {}", what, type.wanted, in_quotes(node.text)));
    }
    return value;
}

// Leaves `target` as it is unless the map has a sound value under the key.
template <class T, class Target>
void read_setting(const YamlNode& map, const Setting<T>& key, Target& target, Mistakes& mistakes) {
    const YamlNode* node = map.find(key.name);
    if (const auto value = node ? read_value(*node, key.type, key.name, mistakes) : std::nullopt) {
        const T& parsed = *value; // `target` may be optional too
        target = parsed;
    }
}

// The items under the key, which must have at least one if it is there.
std::vector<const YamlNode*> items_of(const YamlNode& map, const Key& key, Mistakes& mistakes);

// The pairs under the key, if it is there.
std::span<const YamlEntry> entries_of(const YamlNode& map, const Key& key, Mistakes& mistakes);

} // namespace gpulab::host
