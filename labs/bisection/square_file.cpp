#include "square_file.h"

#include <gpulab/matrix_market.h>
#include <gpulab/scalar.h>

#include <algorithm>
#include <array>

namespace bisection {

namespace {

using gpulab::DataFile;
using gpulab::FileError;
using gpulab::text;

struct BandEntry {
    gpulab::MatrixEntry entry;
    std::uint64_t line;
};

std::string place(const gpulab::MatrixEntry& entry) {
    return text("entry (", entry.row + 1, ", ", entry.column + 1, ")");
}

using Band = std::vector<BandEntry>; // the entries on the three diagonals

void add_entry(Band& band, const gpulab::MatrixEntry& entry, const DataFile& file,
               const std::string& advice = "") {
    if (entry.row <= entry.column + 1 && entry.column <= entry.row + 1) {
        band.push_back({entry, file.line()});
    } else if (entry.value != 0) {
        file.fail(place(entry) + " is off the three diagonals: the matrix is not tridiagonal" +
                  advice);
    }
}

void check_symmetric(const std::filesystem::path& path, Band& band) {
    // This makes mirror images neighbours.
    std::ranges::sort(band, {}, [](const BandEntry& item) {
        return std::array{item.entry.row + item.entry.column, item.entry.row, item.line};
    });
    for (std::size_t i = 1; i < band.size(); ++i) {
        const auto& [entry, line] = band[i];
        if (entry.row == band[i - 1].entry.row && entry.column == band[i - 1].entry.column) {
            throw FileError(path, line,
                            text(place(entry), " was already given on line ", band[i - 1].line));
        }
    }
    for (std::size_t i = 0; i < band.size(); ++i) {
        const auto& [entry, line] = band[i];
        const std::size_t other = entry.row < entry.column ? i + 1 : i - 1;
        const bool paired = other < band.size() && band[other].entry.row == entry.column &&
                            band[other].entry.column == entry.row;
        const double mirror = paired ? band[other].entry.value : 0;
        if (entry.row != entry.column && entry.value != mirror) {
            throw FileError(path, line,
                            text(place(entry), " is ", entry.value, " and its mirror image is ",
                                 mirror, ": the matrix is not symmetric"));
        }
    }
}

Matrix matrix_of(const Band& band, std::uint64_t order) {
    Matrix matrix{std::vector<double>(order), std::vector<double>(order)};
    for (const auto& [entry, line] : band) {
        (entry.row == entry.column ? matrix.d : matrix.e)[std::min(entry.row, entry.column)] =
            entry.value;
    }
    return matrix;
}

} // namespace

void check_order(const DataFile& file, std::uint64_t order) {
    if (order == 0 || order > max_order) {
        file.fail(text("the matrix has ", order, " rows, and the lab takes 1 to ", max_order));
    }
}

Matrix read_market(DataFile& file, const AdmitOrder& admit) {
    gpulab::MatrixMarket market(file);
    const std::uint64_t order = market.rows();
    if (market.field() == gpulab::MatrixMarket::Field::complex) {
        throw FileError(file.path(), file.banner_line(), "the matrix is complex, and must be real");
    }
    if (market.columns() != order) {
        file.fail(text("the matrix is ", order, " by ", market.columns(), ", and must be square"));
    }
    check_order(file, order);
    Band band;
    while (const std::optional<gpulab::MatrixEntry> entry = market.next()) {
        add_entry(band, *entry, file);
    }
    check_symmetric(file.path(), band);
    admit(order);
    return matrix_of(band, order);
}

Matrix read_dense(DataFile& file, std::size_t labels) {
    const std::size_t order = file.fields().size() - labels;
    const std::string advice =
        text("; rows of ", order, " numbers are read as the whole ", order, " by ", order,
             " matrix, so give the diagonals alone as columns titled d and e");
    Band band;
    std::uint64_t row = 0;
    do {
        if (row == order) {
            file.fail("there are too many rows" + advice);
        }
        if (file.fields().size() != order + labels) {
            file.fail(
                text("expected ", order + labels, " fields, found ", file.fields().size(), advice));
        }
        for (std::size_t column = 0; column < order; ++column) {
            add_entry(band, {row, column, file.real(labels + column)}, file, advice);
        }
        ++row;
    } while (file.next_row());
    if (row < order) {
        file.fail(text("the file ends after ", row, " rows", advice));
    }
    check_symmetric(file.path(), band);
    return matrix_of(band, order);
}

} // namespace bisection
