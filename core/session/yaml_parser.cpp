// Builds the tree from yaml-cpp's events. Its own node type would follow cyclic aliases, accept
// repeated keys, ignore `<<` and grow without bound before anything could be checked.
#include "session/yaml_tree.h"

#include "common/names.h"
#include "common/text.h"
#include "session/session_limits.h"
#include "session/yaml_source.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

namespace gpulab::host {
namespace {

using YAML::anchor_t;

class TreeBuilder : public YAML::EventHandler {
public:
    TreeBuilder(const YamlSource& source, Mistakes& mistakes)
        : source_(source), mistakes_(mistakes) {}

    YamlPtr root() const { return root_; }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // The parser never consumes a stray comma: it starts one empty document after another.
        if (source_.character(mark.pos) == ',') {
            throw SyntaxError{place(mark), "this comma is outside any [list] or {map}"};
        }
        if (root_) {
            throw SyntaxError{place(mark), "a second YAML document starts here; a session is one "
                                           "document, so join the two or check the indentation"};
        }
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, anchor_t anchor) override {
        // The mark of a missing value is that of the next token, often on a later line.
        const bool after_key = !open_.empty() && open_.back().node.kind == YamlNode::Kind::map &&
                               open_.back().node.items.size() % 2 == 1;
        open({YamlNode::Kind::empty,
              after_key ? open_.back().node.items.back()->place : place(mark)},
             "", anchor);
        close();
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, anchor_t anchor,
                  const std::string& value) override {
        if (clean_text(value) != value) {
            mistakes_.add(place(mark),
                          in_quotes(value) + " is not plain UTF-8 text; save the file as UTF-8");
        }
        // yaml-cpp leaves tabs on an unquoted value that a comment follows.
        open({YamlNode::Kind::scalar, place(mark), std::string(tag == "?" ? trim(value) : value)},
             tag, anchor);
        close();
    }

    void OnAlias(const YAML::Mark& mark, anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            throw SyntaxError{place(mark), "this alias is inside the anchor that it names"};
        }
        check_limits(place(mark), found->second.size, found->second.height);
        attach(found->second);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open({YamlNode::Kind::list, place(mark)}, tag, anchor);
    }
    void OnSequenceEnd() override { close(); }

    void OnMapStart(const YAML::Mark& mark, const std::string& tag, anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open({YamlNode::Kind::map, place(mark)}, tag, anchor);
    }
    void OnMapEnd() override {
        pair_up(open_.back().node);
        close();
    }

private:
    // Sizes and heights are as if every alias were written out.
    struct Subtree {
        YamlPtr node;
        std::size_t size;
        std::size_t height;
    };

    struct OpenNode {
        YamlNode node; // a map keeps its keys and values in `items` until it ends
        anchor_t anchor;
        std::size_t size;
        std::size_t height;
    };

    Place place(const YAML::Mark& mark) const { return source_.place(mark.pos); }

    void check_limits(const Place& at, std::size_t size, std::size_t height) {
        nodes_ += size;
        if (nodes_ > max_session_nodes) {
            throw SyntaxError{
                at, fmt::format(
                        "with its aliases written out, the session passes the limit of {} nodes",
                        max_session_nodes)};
        }
        if (open_.size() + height > max_session_nesting) {
            throw SyntaxError{
                at, fmt::format("the nesting passes the limit of {} levels", max_session_nesting)};
        }
    }

    void open(YamlNode node, const std::string& tag, anchor_t anchor) {
        if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
            mistakes_.add(node.place, "gpulab does not know the tag " + in_quotes(tag));
        }
        const std::size_t height =
            node.kind == YamlNode::Kind::list || node.kind == YamlNode::Kind::map ? 1 : 0;
        const std::size_t size = 1 + node.text.size() / text_bytes_per_node;
        check_limits(node.place, size, height);
        open_.push_back({std::move(node), anchor, size, height});
    }

    void close() {
        OpenNode done = std::move(open_.back());
        open_.pop_back();
        const Subtree subtree{std::make_shared<YamlNode>(std::move(done.node)), done.size,
                              done.height};
        if (done.anchor != YAML::NullAnchor) {
            anchors_.insert_or_assign(done.anchor, subtree);
        }
        attach(subtree);
    }

    void attach(const Subtree& subtree) {
        if (open_.empty()) {
            root_ = subtree.node;
            return;
        }
        OpenNode& parent = open_.back();
        parent.node.items.push_back(subtree.node);
        parent.size += subtree.size;
        parent.height = std::max(parent.height, subtree.height + 1);
    }

    // A map's own keys win over merged ones, and an earlier merged map over a later one.
    void pair_up(YamlNode& map) {
        std::map<std::string, int> lines;
        YamlPtr merged;
        for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
            const YamlPtr& key = map.items[i];
            if (key->kind != YamlNode::Kind::scalar) {
                mistakes_.add(key->place, "a key must be a name");
                continue;
            }
            const auto [first, is_new] = lines.emplace(lower_case(key->text), key->place.line);
            if (!is_new) {
                mistakes_.add(key->place,
                              fmt::format("duplicate key {}; it is first given on line {}",
                                          in_quotes(key->text), first->second));
            } else if (key->text == "<<") {
                merged = map.items[i + 1];
            } else {
                map.entries.push_back({key, map.items[i + 1]});
            }
        }
        map.items.clear();
        for (const YamlNode* other :
             merged ? one_or_many(*merged) : std::vector<const YamlNode*>{}) {
            check_kind(*other, YamlNode::Kind::map, "what '<<' merges", mistakes_);
            for (const YamlEntry& entry : other->entries) {
                if (lines.emplace(lower_case(entry.key->text), 0).second) {
                    map.entries.push_back(entry);
                }
            }
        }
    }

    const YamlSource& source_;
    Mistakes& mistakes_;
    std::vector<OpenNode> open_;
    std::map<anchor_t, Subtree> anchors_;
    std::size_t nodes_ = 0;
    YamlPtr root_;
};

} // namespace

YamlPtr parse_yaml(std::string_view text, const Place& source, Mistakes& mistakes) {
    if (text.size() > max_session_bytes) {
        mistakes.add(source, fmt::format("the session is larger than the limit of {} KiB",
                                         max_session_bytes / 1024));
        return nullptr;
    }
    // yaml-cpp takes NUL for a sign of UTF-16, and 0x04 for the end of the text.
    if (text.find_first_of(std::string_view("\0\4", 2)) != std::string_view::npos) {
        mistakes.add(source, "this is not UTF-8 text; if it is a session, save it as UTF-8");
        return nullptr;
    }
    const YamlSource prepared(text, source);
    TreeBuilder builder(prepared, mistakes);
    try {
        std::istringstream stream(prepared.text());
        YAML::Parser parser(stream);
        while (parser.HandleNextDocument(builder)) {
        }
        return builder.root()
                   ? builder.root()
                   : std::make_shared<YamlNode>(YamlNode{YamlNode::Kind::empty, prepared.place(0)});
    } catch (const YAML::Exception& error) {
        const SyntaxError mistake = prepared.explain(error.mark.pos, error.msg);
        mistakes.add(mistake.place, mistake.message);
    } catch (const SyntaxError& mistake) {
        mistakes.add(mistake.place, mistake.message);
    }
    return nullptr;
}

} // namespace gpulab::host
