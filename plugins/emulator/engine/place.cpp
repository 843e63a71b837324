#include "place.h"

#include "debug_info.h"

#include <fmt/format.h>

#include <cstring>

namespace gpulab::emulator {

bool Place::operator==(const Place& other) const {
    return line == other.line && code == other.code &&
           (file == other.file || std::strcmp(file, other.file) == 0);
}

std::string Extent::index_name(std::uint64_t rank) const {
    const Extent index = index_of(rank);
    if (z > 1) {
        return fmt::format("({}, {}, {})", index.x, index.y, index.z);
    }
    return y > 1 ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

std::string at(Place place) {
    const DebugLine line = source_line(place);
    return line.number == 0 ? "" : " at " + line.name();
}

} // namespace gpulab::emulator
