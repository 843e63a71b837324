// The debugger's answers as text.
#pragma once

#include "common/json.h"

namespace gpulab::host {

// "mine.cu:12", from a "file" and a "line".
std::string place_name(const Json& place);
// The place's line, with this many on either side.
std::string source_view(const Json& place, int around = 0);
// Why the program has stopped, in which thread, and at which line.
std::string stop_view(const Json& stop);
// `threads` has the "name" of each, and `first` is the index of the first cell's. Rows follow those
// of the block, which is `width` threads wide.
std::string cells_view(const Json& cells, const Json& threads, std::size_t first,
                       std::size_t width);
// A line for each run of threads that do the same.
std::string threads_view(const Json& threads);

} // namespace gpulab::host
