// Reads a directed graph from a table or a Matrix Market file. README.md gives the formats.
#pragma once

#include <gpulab/table_header.h>

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

namespace outlinks {

using Vertex = std::uint32_t;
inline constexpr std::uint64_t most_vertices = std::numeric_limits<Vertex>::max();

struct Edge {
    Vertex source;
    Vertex target;

    auto operator<=>(const Edge&) const = default;
};

struct Graph {
    std::uint64_t vertices = 0;
    std::vector<Edge> edges;
    std::vector<std::string> notes; // what the user should know about how the file was read
};

using gpulab::Presence;

enum class Layout { detect, edges, matrix, adjacency_list, two_rows };

// What the user says about a table. A Matrix Market file describes itself.
struct Format {
    Presence header = Presence::detect;
    Layout layout = Layout::detect;
    Presence row_labels = Presence::detect;
};

// The edges come sorted, each once. Throws gpulab::FileError.
Graph read_graph(const std::filesystem::path& path, const Format& format);

} // namespace outlinks
