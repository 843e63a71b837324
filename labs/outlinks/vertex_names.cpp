#include "vertex_names.h"

#include <gpulab/fields.h>
#include <gpulab/line_reader.h>
#include <gpulab/scalar.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace outlinks {

using gpulab::in_quotes;
using gpulab::text;

std::size_t VertexNames::place_of(const std::string& name) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t place = std::hash<std::string>()(name) & mask;
    while (!slots_[place].name.empty() && slots_[place].name != name) {
        place = (place + 1) & mask;
    }
    return place;
}

void VertexNames::grow() {
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (!slot.name.empty()) {
            const std::size_t place = place_of(slot.name);
            slots_[place] = std::move(slot);
        }
    }
}

Vertex VertexNames::add(const std::string& name, const std::filesystem::path& file,
                        std::uint64_t line) {
    if (name.empty() || name == "{}" || name.starts_with("{'")) {
        throw gpulab::FileError(file, line,
                                "expected the name of a vertex, and found " + in_quotes(name));
    }
    if (gpulab::is_spreadsheet_error(name)) {
        throw gpulab::FileError(file, line,
                                in_quotes(name) + " is a spreadsheet's error, and no vertex");
    }
    constexpr std::size_t most_digits = 7;
    constexpr Vertex unknown = most_vertices;
    std::size_t numeral = 0;
    const char* end = name.data() + name.size();
    if (name.size() > most_digits || name[0] == '0' ||
        std::from_chars(name.data(), end, numeral).ptr != end) {
        return find_or_insert(name, line);
    }
    by_numeral_.resize(std::max(by_numeral_.size(), numeral + 1), unknown);
    if (by_numeral_[numeral] == unknown) {
        by_numeral_[numeral] = find_or_insert(name, line);
    }
    return by_numeral_[numeral];
}

Vertex VertexNames::find_or_insert(const std::string& name, std::uint64_t line) {
    Slot& slot = slots_[place_of(name)];
    if (!slot.name.empty()) {
        return slot.vertex;
    }
    if (count_ == most_vertices) {
        throw std::length_error(text("a graph has at most ", most_vertices, " vertices"));
    }
    const auto vertex = static_cast<Vertex>(count_++);
    slot = {name, vertex};
    if (!gpulab::to_real(name) && text_names_++ == 0) {
        first_text_name_ = name;
        first_text_line_ = line;
    }
    if (count_ > slots_.size() / 2) {
        grow();
    }
    return vertex;
}

Graph VertexNames::finish(std::vector<Edge> edges) const {
    Graph graph{count_, std::move(edges)};
    if (all_numeric()) {
        merge_equal_numbers(graph);
    } else if (text_names_ < count_ / 2) {
        graph.notes.push_back(text("most vertices are numbers, but ", in_quotes(first_text_name_),
                                   " on line ", first_text_line_, " was read as one too"));
    } else {
        note_letter_case(graph);
    }
    return graph;
}

void VertexNames::merge_equal_numbers(Graph& graph) const {
    std::vector<std::pair<std::uint64_t, Vertex>> by_value;
    by_value.reserve(count_);
    for (const auto& [name, vertex] : slots_) {
        if (name.empty()) {
            continue;
        }
        const std::optional<std::uint64_t> value = gpulab::to_whole(name);
        if (!value) {
            return;
        }
        by_value.emplace_back(*value, vertex);
    }
    std::sort(by_value.begin(), by_value.end());
    std::vector<Vertex> merged(by_value.size());
    graph.vertices = 0;
    for (std::size_t i = 0; i < by_value.size(); ++i) {
        graph.vertices += i == 0 || by_value[i].first != by_value[i - 1].first ? 1 : 0;
        merged[by_value[i].second] = static_cast<Vertex>(graph.vertices - 1);
    }
    for (Edge& edge : graph.edges) {
        edge = {merged[edge.source], merged[edge.target]};
    }
}

void VertexNames::note_letter_case(Graph& graph) const {
    std::unordered_map<std::string, const std::string*> spellings;
    for (const auto& [name, vertex] : slots_) {
        if (name.empty()) {
            continue;
        }
        const auto [earlier, is_new] = spellings.try_emplace(gpulab::lower_case(name), &name);
        if (!is_new) {
            const auto [upper, lower] = std::minmax(name, *earlier->second);
            graph.notes.push_back(text(in_quotes(upper), " and ", in_quotes(lower),
                                       " differ only in letter case, and are two vertices"));
            return;
        }
    }
}

} // namespace outlinks
