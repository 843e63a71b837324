// The half of `read_matrix` for files that give the whole square matrix. It must be real,
// symmetric and tridiagonal.
#pragma once

#include "matrix_file.h"

#include <gpulab/data_file.h>

namespace bisection {

// Fails, at the file's current line, unless the lab takes a matrix of this order.
void check_order(const gpulab::DataFile& file, std::uint64_t order);

// No entry may be given twice.
Matrix read_market(gpulab::DataFile& file, const AdmitOrder& admit);

// Reads this row and all after it as the rows of the matrix, past `labels` columns of row labels.
Matrix read_dense(gpulab::DataFile& file, std::size_t labels);

} // namespace bisection
