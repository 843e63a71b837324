// Matching the names that people type, and suggesting the one that they meant.
#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::host {

std::string_view trim(std::string_view text);
// Changes ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
// Equal but for letter case.
bool same_name(std::string_view a, std::string_view b);

// `*` stands for any text and `?` for one character; brackets are plain, as ids hold them.
// Letter case is ignored.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The text in single quotes, on one line, and cut short if it is too long for a message.
std::string in_quotes(std::string_view text);

// "a, b or c".
std::string join_words(std::span<const std::string> words, std::string_view last = "or");

// How a message about an unknown name ends: "; did you mean 'block'?" if a name is near,
// or else "; choose from n, block or input". Empty if there are no names.
std::string suggestion(std::string_view typed, std::span<const std::string> names);

// The value of an enum whose names, in order, are `names`. Throws std::invalid_argument.
template <class Enum>
Enum parse_enum(std::span<const std::string_view> names, std::string_view name, const char* what) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw std::invalid_argument(std::string("unknown ") + what + " " + in_quotes(name));
    }
    return static_cast<Enum>(found - names.begin());
}

// For any list of things with a `name`.
template <class List>
std::vector<std::string> names_of(const List& things) {
    std::vector<std::string> names;
    names.reserve(things.size());
    for (const auto& thing : things) {
        names.push_back(thing.name);
    }
    return names;
}

// The thing with this name in any letter case, or null.
template <class List>
const typename List::value_type* find_by_name(const List& things, std::string_view name) {
    for (const auto& thing : things) {
        if (same_name(thing.name, name)) {
            return &thing;
        }
    }
    return nullptr;
}

} // namespace gpulab::host
