#include "column_titles.h"

#include <gpulab/fields.h>

#include <algorithm>
#include <array>

namespace outlinks {

namespace {

using namespace std::string_view_literals;

constexpr std::array source_titles{"source"sv, "src"sv,    "from"sv,    "origin"sv,
                                   "sender"sv, "citing"sv, "follower"sv};
constexpr std::array target_titles{"target"sv,   "dst"sv,       "dest"sv,  "destination"sv, "to"sv,
                                   "receiver"sv, "recipient"sv, "cited"sv, "followee"sv};
// These say nothing certain of the direction.
constexpr std::array other_titles{"node1"sv,   "node2"sv,   "nodea"sv,     "nodeb"sv,    "id1"sv,
                                  "id2"sv,     "vertex1"sv, "vertex2"sv,   "head"sv,     "tail"sv,
                                  "row"sv,     "col"sv,     "column"sv,    "start"sv,    "end"sv,
                                  "parent"sv,  "child"sv,   "u"sv,         "v"sv,        "v1"sv,
                                  "v2"sv,      "x1"sv,      "x2"sv,        "var1"sv,     "var2"sv,
                                  "column1"sv, "column2"sv, "endnodes1"sv, "endnodes2"sv};

// "FromNodeId" and "from_node" both give "from".
std::string stem(std::string_view title) {
    std::string word = gpulab::lower_case(title);
    std::erase_if(word, [](char c) { return " _-.:"sv.find(c) != std::string_view::npos; });
    for (const std::string_view ending : {"id"sv, "name"sv, "node"sv, "vertex"sv}) {
        if (word.ends_with(ending)) {
            word.resize(word.size() - ending.size());
        }
    }
    return word;
}

bool is_among(const auto& titles, std::string_view title) {
    return std::find(titles.begin(), titles.end(), stem(title)) != titles.end();
}

// Also "origin airport" and "from_user".
bool starts_with_one_of(const auto& titles, std::string_view title) {
    return is_among(titles, title) || is_among(titles, title.substr(0, title.find_first_of(" _")));
}

std::size_t find_title(const auto& titles, const std::vector<std::string>& row) {
    const auto matches = [&](const std::string& title) { return is_among(titles, title); };
    return std::find_if(row.begin(), row.end(), matches) - row.begin();
}

} // namespace

std::optional<Columns> titled_columns(const std::vector<std::string>& row) {
    if (row.size() < 2) {
        return std::nullopt;
    }
    for (const Columns first_two : {Columns{0, 1}, Columns{1, 0}}) {
        if (starts_with_one_of(source_titles, row[first_two.source]) &&
            starts_with_one_of(target_titles, row[first_two.target])) {
            return first_two;
        }
    }
    if (is_among(other_titles, row[0]) && is_among(other_titles, row[1])) {
        return Columns{};
    }
    const Columns found{find_title(source_titles, row), find_title(target_titles, row)};
    if (std::max(found.source, found.target) == row.size()) {
        return std::nullopt;
    }
    return found;
}

} // namespace outlinks
