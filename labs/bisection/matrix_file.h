// Reads a symmetric tridiagonal matrix from a text file, which may be gzipped.
//
// The forms are STCollection's (the order, then rows `i d e`), rows `d e`, the whole matrix, and
// Matrix Market.
#pragma once

#include "matrix.h"

#include <gpulab/table_header.h>

#include <filesystem>
#include <functional>
#include <string>

namespace bisection {

struct MatrixFile {
    Matrix matrix;
    std::vector<std::string> notes; // what was in the file and is not in the matrix
};

// A few lines of Matrix Market can describe a huge matrix, so this is called with its order before
// any memory is taken for it. It refuses by throwing.
using AdmitOrder = std::function<void(std::uint64_t)>;

// Throws gpulab::FileError, which names the line and the cause.
MatrixFile read_matrix(const std::filesystem::path& path, gpulab::Presence header,
                       const AdmitOrder& admit);

} // namespace bisection
