// Numbers the vertices of a graph file in the order in which their names appear.
#pragma once

#include "graph_file.h"

namespace outlinks {

class VertexNames {
public:
    // Fails, at this line of the file, for an empty name, NetworkX's attributes or a spreadsheet's
    // error.
    Vertex add(const std::string& name, const std::filesystem::path& file, std::uint64_t line);

    std::uint64_t count() const { return count_; }
    bool contains(const std::string& name) const { return !slots_[place_of(name)].name.empty(); }
    bool all_numeric() const { return text_names_ == 0; }

    // The graph of these edges. Where all names are whole numbers, 7, 007 and 7.0 become one
    // vertex. Names that look like slips of the hand get a note.
    Graph finish(std::vector<Edge> edges) const;

private:
    struct Slot {
        std::string name; // empty in a free slot
        Vertex vertex = 0;
    };

    Vertex find_or_insert(const std::string& name, std::uint64_t line);
    std::size_t place_of(const std::string& name) const;
    void grow();
    void merge_equal_numbers(Graph& graph) const;
    void note_letter_case(Graph& graph) const;

    // An open hash table. Look-ups are most of the time that a large file takes, and this has one
    // cache miss for each where std::unordered_map has three.
    std::vector<Slot> slots_ = std::vector<Slot>(64);
    std::uint64_t count_ = 0;
    // A short cut for names that are small numbers, compact enough to stay in the cache.
    std::vector<Vertex> by_numeral_;
    std::uint64_t text_names_ = 0;
    std::string first_text_name_;
    std::uint64_t first_text_line_ = 0;
};

} // namespace outlinks
