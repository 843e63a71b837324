// Keeps a table of another layout from being misread as an edge list.
#pragma once

#include <gpulab/data_file.h>

namespace outlinks {

// What the first rows of a table, below its header, look like.
struct Shape {
    std::size_t rows = 0;
    std::size_t width = 0;          // of the widest row
    bool ragged = false;            // some rows are narrower
    bool sources_repeat = false;    // a name stands twice in the first column
    bool third_may_be_name = false; // column 3 holds the same kind of thing as column 2
};

Shape shape_of(std::span<const gpulab::DataFile::Row> rows);

// Whether both are whole numbers, or both are words.
bool are_same_kind(const std::string& one, const std::string& other);

// Why these rows may be something other than an edge list, with the parameter that reads them;
// empty if nothing suggests so. They lie below any header.
std::string doubt_about_layout(std::span<const gpulab::DataFile::Row> rows, bool has_header,
                               bool has_labels);

} // namespace outlinks
