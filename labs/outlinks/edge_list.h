// Reads a table with an edge in each row, below any titles and header.
#pragma once

#include "graph_file.h"

#include <gpulab/data_file.h>

namespace outlinks {

// The edges come in no order, and may repeat.
Graph read_edge_list(gpulab::DataFile& file, const Format& format);

} // namespace outlinks
