// Source lines and names, for messages. A stripped program has none, and gets the same verdicts.
#pragma once

#include "place.h"

#include <string_view>

namespace gpulab::emulator {

struct DebugLine {
    std::string path;
    int number = 0; // 0 if unknown

    std::string file() const { return path.substr(path.rfind('/') + 1); }
    std::string name() const { return file() + ':' + std::to_string(number); }
    // Empty if the file cannot be read.
    std::string text() const;
    bool operator==(const DebugLine&) const = default;
};

// For machine code that was inlined from a library, the program's own line that called it.
DebugLine source_line(Place place);

// For code that is running now. If it is a library's, the program's own call of that library.
// For null, the program's innermost call.
Place own_place(const void* code);

// "scale(float)", from its symbol.
std::string function_name(const char* symbol);
// "tile", from the symbol of transpose(float*)::tile.
std::string plain_name(const char* symbol);

// The plain name of the global or static variable that this points into; empty if unknown.
std::string name_at(const void* address);

} // namespace gpulab::emulator
