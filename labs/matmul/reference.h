// Checks a product against one in double precision.
//
// A whole reference takes m n k steps, which is minutes for large matrices. So there, each row of C
// is cut into groups of neighbouring items, and one weighted sum of each group is checked. For a
// vector w of weights, C w must equal A (B w), which takes far fewer steps (Freivalds' method).
// The weights have random signs, so that two wrong items do not cancel by design.
#pragma once

#include "factors.h"

#include <gpulab/checks.h>

namespace matmul {

class Reference {
public:
    explicit Reference(const Factors& factors);

    // Returns the relative error of C: the root mean square of its errors over that of its items,
    // with the rows of A and the columns of B scaled to length 1. Groups give an estimate of it.
    double check(const gpulab::Buffer<float>& c, gpulab::Checks& checks) const;

    double exact(std::uint64_t row, std::uint64_t column) const;
    // How far an item of this value may be off.
    double tolerance(std::uint64_t row, std::uint64_t column, double value) const;

private:
    struct RowErrors {
        double error_squares = 0;
        double item_squares = 0;
        std::uint64_t wrong_groups = 0;
        std::uint64_t first_wrong_column = 0; // where the first wrong group starts
    };

    std::vector<double> weigh_columns();
    RowErrors compare_row(std::uint64_t row, const float* items) const;
    std::vector<RowErrors> compare_rows(const gpulab::Buffer<float>& c) const;
    void check_items(const gpulab::Buffer<float>& c, gpulab::Checks& checks) const;
    void check_groups(const gpulab::Buffer<float>& c, const std::vector<RowErrors>& rows,
                      gpulab::Checks& checks) const;

    Factors factors_;
    std::uint64_t width_;  // items in a group; 1 if the whole reference is affordable
    std::uint64_t groups_; // in a row
    std::vector<double> row_lengths_;
    std::vector<double> column_lengths_;
    std::vector<double> weights_; // of each column: plus or minus 1 over its length
    std::vector<double> sums_;    // the right sum of each group, row by row
};

} // namespace matmul
