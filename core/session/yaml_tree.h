// YAML as a bounded tree that keeps positions. No other part of gpulab sees yaml-cpp.
#pragma once

#include "session/mistakes.h"

#include <filesystem>
#include <memory>
#include <vector>

namespace gpulab::host {

struct YamlNode;
using YamlPtr = std::shared_ptr<const YamlNode>; // an alias shares its anchor's node

struct YamlEntry {
    YamlPtr key; // always a scalar
    YamlPtr value;
};

struct YamlNode {
    enum class Kind { empty, scalar, list, map };

    Kind kind = Kind::empty;
    Place place;
    std::string text{};
    std::vector<YamlPtr> items{};
    std::vector<YamlEntry> entries{}; // `<<` is merged in, and keys differ by more than letter case

    // The value under a key in any letter case, or null.
    const YamlNode* find(std::string_view key) const;
};

// Null if the text cannot be read at all. That, and any lesser fault, goes to `mistakes`.
YamlPtr parse_yaml(std::string_view text, const Place& source, Mistakes& mistakes);

// The same for a file. `what` it is, such as "session", is for the messages.
YamlPtr read_yaml_file(const std::filesystem::path& file, std::string_view what,
                       Mistakes& mistakes);

// Whether the node is of this kind. If not, the mistake reads "`what` must be ...".
bool check_kind(const YamlNode& node, YamlNode::Kind kind, std::string_view what,
                Mistakes& mistakes);

// A list's items, or else the node alone.
std::vector<const YamlNode*> one_or_many(const YamlNode& node);

} // namespace gpulab::host
