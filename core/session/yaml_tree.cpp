#include "session/yaml_tree.h"

#include "common/names.h"
#include "session/session_limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace gpulab::host {
namespace {

std::string in_words(YamlNode::Kind kind) {
    switch (kind) {
    case YamlNode::Kind::list:
        return "a list";
    case YamlNode::Kind::map:
        return "a set of 'key: value' pairs";
    default:
        return "a single value";
    }
}

} // namespace

const YamlNode* YamlNode::find(std::string_view key) const {
    const auto entry = std::ranges::find_if(
        entries, [&](const YamlEntry& candidate) { return same_name(candidate.key->text, key); });
    return entry == entries.end() ? nullptr : entry->value.get();
}

YamlPtr read_yaml_file(const std::filesystem::path& file, std::string_view what,
                       Mistakes& mistakes) {
    const Place source = mistakes.source(file.string());
    std::ifstream stream(file, std::ios::binary);
    std::string text(max_session_bytes + 1, '\0'); // one byte more shows that it is too large
    stream.read(text.data(), std::ssize(text));
    if (!stream.is_open() || stream.bad()) {
        mistakes.add(source, fmt::format("cannot read the {}: {}", what, std::strerror(errno)));
        return nullptr;
    }
    text.resize(stream.gcount());
    return parse_yaml(text, source, mistakes);
}

bool check_kind(const YamlNode& node, YamlNode::Kind kind, std::string_view what,
                Mistakes& mistakes) {
    if (node.kind == YamlNode::Kind::empty) {
        mistakes.add(node.place, fmt::format("{} has no value", what));
    } else if (node.kind != kind) {
        mistakes.add(node.place,
                     fmt::format("{} must be {}, not {}", what, in_words(kind),
                                 node.kind == YamlNode::Kind::scalar ? in_quotes(node.text)
                                                                     : in_words(node.kind)));
    }
    return node.kind == kind;
}

std::vector<const YamlNode*> one_or_many(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::list) {
        return {&node};
    }
    std::vector<const YamlNode*> nodes(node.items.size());
    std::ranges::transform(node.items, nodes.begin(),
                           [](const YamlPtr& item) { return item.get(); });
    return nodes;
}

} // namespace gpulab::host
