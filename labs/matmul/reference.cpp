#include "reference.h"

namespace matmul {
namespace {

using std::uint64_t;

// Groups are as narrow as about a second of one core and 128 MiB for each table allow.
uint64_t group_width(const Factors& f) {
    constexpr uint64_t most_steps = 1 << 30;
    constexpr uint64_t largest_table = 1 << 24;
    const uint64_t groups = std::clamp<uint64_t>(
        std::min(most_steps / (f.m * f.k), largest_table / std::max(f.m, f.k)), 1, f.n);
    return (f.n + groups - 1) / groups;
}

// Calls `work(i)` on all cores, for each i below `count`. A call takes about `steps` steps.
template <class Work>
void for_each_index(uint64_t count, uint64_t steps, Work work) {
    gpulab::parallel_for(count, gpulab::default_grain / steps, [&](uint64_t begin, uint64_t end) {
        for (uint64_t i = begin; i < end; ++i) {
            work(i);
        }
    });
}

double square(double value) {
    return value * value;
}

} // namespace

Reference::Reference(const Factors& factors)
    : factors_(factors), width_(group_width(factors)), groups_((factors.n + width_ - 1) / width_),
      row_lengths_(factors.m), column_lengths_(factors.n), weights_(factors.n),
      sums_(factors.m * groups_) {
    const std::vector<double> weighted_b = weigh_columns();
    for_each_index(factors.m, factors.k * groups_, [&](uint64_t row) {
        std::vector<double> sums(groups_);
        double squares = 0;
        for (uint64_t d = 0; d < factors.k; ++d) {
            const double a = factors.a(row, d);
            squares += square(a);
            for (uint64_t group = 0; group < sums.size(); ++group) {
                sums[group] += a * weighted_b[d * groups_ + group];
            }
        }
        row_lengths_[row] = std::sqrt(squares);
        std::ranges::copy(sums, &sums_[row * groups_]);
    });
}

// Chooses the weights, and returns B w for each group: a matrix of k rows and `groups_` columns.
std::vector<double> Reference::weigh_columns() {
    const Factors& f = factors_;
    for_each_index(f.n, f.k, [&](uint64_t column) {
        double squares = 0;
        for (uint64_t d = 0; d < f.k; ++d) {
            squares += square(f.b(d, column));
        }
        column_lengths_[column] = std::sqrt(squares);
        const double sign = gpulab::random_bits(~f.seed, column) % 2 == 0 ? 1 : -1;
        weights_[column] = sign / column_lengths_[column];
    });
    std::vector<double> weighted(f.k * groups_);
    for_each_index(f.k, f.n, [&](uint64_t d) {
        for (uint64_t column = 0; column < f.n; ++column) {
            weighted[d * groups_ + column / width_] += weights_[column] * f.b(d, column);
        }
    });
    return weighted;
}

double Reference::exact(uint64_t row, uint64_t column) const {
    double sum = 0;
    for (uint64_t d = 0; d < factors_.k; ++d) {
        sum += static_cast<double>(factors_.a(row, d)) * factors_.b(d, column);
    }
    return sum;
}

// Each of the k additions is off by up to 2^-24 of the sum so far, and such errors add up as
// sqrt(k). The sum so far is about as large as the item, or, where terms cancel, as the two lengths
// over sqrt(k). The factor 8 leaves room for the unluckiest of billions of items.
double Reference::tolerance(uint64_t row, uint64_t column, double value) const {
    return 8 * 0x1p-24 *
           (row_lengths_[row] * column_lengths_[column] +
            std::sqrt(static_cast<double>(factors_.k)) * std::abs(value));
}

Reference::RowErrors Reference::compare_row(uint64_t row, const float* items) const {
    RowErrors errors;
    for (uint64_t first = 0; first < factors_.n; first += width_) {
        double error = -sums_[row * groups_ + first / width_];
        double allowed_square = 0;
        for (uint64_t column = first; column < std::min(first + width_, factors_.n); ++column) {
            const double weighted = weights_[column] * items[column];
            error += weighted;
            allowed_square += square(weights_[column] * tolerance(row, column, items[column]));
            errors.item_squares += square(weighted);
        }
        errors.error_squares += square(error);
        const bool is_right = std::isfinite(error) && square(error) <= allowed_square;
        if (!is_right && errors.wrong_groups++ == 0) {
            errors.first_wrong_column = first;
        }
    }
    return errors;
}

std::vector<Reference::RowErrors> Reference::compare_rows(const gpulab::Buffer<float>& c) const {
    const uint64_t n = factors_.n;
    const uint64_t rows_at_once = gpulab::piece_bytes / sizeof(float) / n;
    std::vector<RowErrors> rows(factors_.m);
    std::vector<float> piece;
    for (uint64_t top = 0; top < rows.size(); top += rows_at_once) {
        const uint64_t count = std::min(rows_at_once, rows.size() - top);
        piece.resize(count * n);
        gpulab::copy(piece.data(), c.data() + top * n, piece.size());
        for_each_index(count, n,
                       [&](uint64_t i) { rows[top + i] = compare_row(top + i, &piece[i * n]); });
    }
    return rows;
}

void Reference::check_items(const gpulab::Buffer<float>& c, gpulab::Checks& checks) const {
    const uint64_t n = factors_.n;
    const auto right = [&](uint64_t i) { return sums_[i] / weights_[i % n]; };
    const auto allowed = [&](uint64_t i) { return tolerance(i / n, i % n, right(i)); };
    checks.each(
        c, [&](uint64_t i, float item) { return std::abs(item - right(i)) <= allowed(i); },
        [&](uint64_t i) {
            return gpulab::ExpectedItem{right(i), gpulab::text(" within ", allowed(i))};
        });
}

// The message names the worst item of the first wrong group.
void Reference::check_groups(const gpulab::Buffer<float>& c, const std::vector<RowErrors>& rows,
                             gpulab::Checks& checks) const {
    uint64_t wrong_groups = 0;
    uint64_t row = 0;
    for (uint64_t i = 0; i < rows.size(); ++i) {
        row = wrong_groups == 0 ? i : row;
        wrong_groups += rows[i].wrong_groups;
    }
    std::string worst_item;
    double worst = -1;
    const uint64_t first = rows[row].first_wrong_column;
    for (uint64_t column = first;
         wrong_groups != 0 && column < std::min(first + width_, factors_.n); ++column) {
        const uint64_t index = row * factors_.n + column;
        const float item = c.at(index);
        const double right = exact(row, column);
        const double allowed = tolerance(row, column, right);
        const double excess = std::isnan(item) ? HUGE_VAL : std::abs(item - right) / allowed;
        if (excess > worst) {
            worst = excess;
            worst_item = gpulab::text(c.name(), "[", row, "][", column, "]",
                                      gpulab::is_poison(item, index) ? " was never written"
                                                                     : gpulab::text(" is ", item),
                                      ", expected ", right, " within ", allowed);
        }
    }
    checks.that(wrong_groups == 0,
                gpulab::text(worst_item, " (", wrong_groups, " of ", sums_.size(), " groups of ",
                             width_, " items differ)"));
}

double Reference::check(const gpulab::Buffer<float>& c, gpulab::Checks& checks) const {
    const std::vector<RowErrors> rows = compare_rows(c);
    if (width_ == 1) {
        check_items(c, checks);
    } else {
        check_groups(c, rows, checks);
    }
    double error_squares = 0;
    double item_squares = 0;
    for (uint64_t row = 0; row < rows.size(); ++row) {
        error_squares += rows[row].error_squares / square(row_lengths_[row]);
        item_squares += rows[row].item_squares / square(row_lengths_[row]);
    }
    return std::sqrt(error_squares / item_squares);
}

} // namespace matmul
