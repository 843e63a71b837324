// Any bytes give a well-formed graph or a FileError.
#include "graph_file.h"

#include <gpulab/line_reader.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace {

using namespace outlinks;

void require(bool condition) {
    if (!condition) {
        std::abort();
    }
}

void check(const Graph& graph) {
    require(graph.vertices > 0 && graph.vertices <= most_vertices);
    require(std::ranges::adjacent_find(graph.edges, std::greater_equal()) == graph.edges.end());
    for (const Edge& edge : graph.edges) {
        require(edge.source < graph.vertices && edge.target < graph.vertices);
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const int file = memfd_create("graph", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == static_cast<ssize_t>(size));
    const Format format{static_cast<Presence>(size % 3), static_cast<Layout>(size / 3 % 5),
                        static_cast<Presence>(size / 15 % 3)};
    try {
        check(read_graph("/proc/self/fd/" + std::to_string(file), format));
    } catch (const gpulab::FileError& error) {
        require(std::string_view(error.what()).starts_with("/proc/self/fd/"));
    }
    return 0;
}
