// Reads the tables that hold a graph in another way than with an edge in each row.
// The edges come in no order, and may repeat.
#pragma once

#include "graph_file.h"

#include <gpulab/data_file.h>

namespace outlinks {

// The value of a number, TRUE, FALSE or an empty cell.
std::optional<double> matrix_cell(const std::string& field);

Graph read_adjacency_matrix(gpulab::DataFile& file, const Format& format);
Graph read_adjacency_list(gpulab::DataFile& file, const Format& format);
Graph read_two_rows(gpulab::DataFile& file, const Format& format);

} // namespace outlinks
