#include "check.h"

namespace bisection {

namespace {

using gpulab::text;

struct Counts {
    std::uint64_t at_least = 0; // eigenvalues up to x - bound
    std::uint64_t at_most = 0;  // eigenvalues up to x + bound
};

// The square of any double fits a long double, so nothing is scaled. An overflow after a tiny
// pivot does no harm: the next quotient is then 0.
Counts count_around(const Matrix& matrix, long double x, long double bound) {
    const auto next_pivot = [](long double diagonal, long double square, long double pivot) {
        const long double next = diagonal - square / pivot;
        return next == 0 ? -std::numeric_limits<long double>::min() : next;
    };
    const long double low = x - bound;
    const long double high = x + bound;
    Counts counts;
    long double low_pivot = 1;
    long double high_pivot = 1;
    long double e = 0;
    for (std::uint64_t i = 0; i < matrix.order(); ++i) {
        low_pivot = next_pivot(matrix.d[i] - low, e * e, low_pivot);
        high_pivot = next_pivot(matrix.d[i] - high, e * e, high_pivot);
        counts.at_least += low_pivot < 0 ? 1 : 0;
        counts.at_most += high_pivot < 0 ? 1 : 0;
        e = matrix.e[i];
    }
    return counts;
}

// Only for the message of a failure.
double true_eigenvalue(const Matrix& matrix, std::uint64_t k) {
    long double x = 0;
    long double step = infinity_norm(matrix);
    for (int bit = 0; bit < std::numeric_limits<long double>::digits; ++bit) {
        step /= 2;
        x += count_around(matrix, x, 0).at_most > k ? -step : step;
    }
    return static_cast<double>(x);
}

// An eigenvalue within `bound` of an end of the range may fall on either side of it.
bool check_index(gpulab::Checks& checks, const char* name, std::uint64_t index, Counts allowed) {
    const bool right = allowed.at_least <= index && index <= allowed.at_most;
    checks.that(right,
                text("found->", name,
                     gpulab::is_poison(index, 0) ? " was never written" : text(" is ", index),
                     ", expected ", allowed.at_least,
                     allowed.at_least < allowed.at_most ? text(" to ", allowed.at_most) : ""));
    return right;
}

bool check_indices(gpulab::Checks& checks, const Matrix& matrix, const Problem& problem,
                   double bound, Indices found) {
    Counts begin{problem.wanted.begin, problem.wanted.begin};
    Counts end{problem.wanted.end, problem.wanted.end};
    if (problem.by_value) {
        begin = count_around(matrix, problem.above, bound);
        end = count_around(matrix, problem.up_to, bound);
        end.at_least = std::max(end.at_least, found.begin);
    }
    return check_index(checks, "begin", found.begin, begin) &&
           check_index(checks, "end", found.end, end);
}

} // namespace

double error_bound(const Matrix& matrix, const Problem& problem, Promise promise) {
    const long double norm = infinity_norm(matrix);
    const long double scale = norm > 0 ? std::scalbn(1.0L, std::ilogb(norm)) : 1;
    const double eps = problem.single_precision ? std::numeric_limits<float>::epsilon()
                                                : std::numeric_limits<double>::epsilon();
    const auto roundings = static_cast<double>(promise == Promise::peer ? 8 + problem.n : 8);
    const long double bound =
        problem.tolerance + problem.min_abs_interval * scale + roundings * eps * norm;
    // Above 0 even for a matrix of zeros, so that x - bound is below x.
    return std::max(static_cast<double>(bound), std::numeric_limits<double>::denorm_min());
}

template <class Real>
void check_answers(gpulab::Checks& checks, const Matrix& matrix, const Problem& problem,
                   double bound, const gpulab::Buffer<Indices>& found,
                   const gpulab::Buffer<Real>& eigenvalues) {
    const Indices indices = found.at(0);
    if (!check_indices(checks, matrix, problem, bound, indices)) {
        return;
    }
    const gpulab::Buffer<Real> answers(eigenvalues.name(), eigenvalues.data(),
                                       indices.end - indices.begin);
    checks.each(
        answers,
        [&](std::uint64_t i, Real x) {
            const Counts counts = count_around(matrix, x, bound);
            return counts.at_least <= indices.begin + i && indices.begin + i < counts.at_most;
        },
        [&](std::uint64_t i) {
            return gpulab::ExpectedItem{true_eigenvalue(matrix, indices.begin + i),
                                        text(" within ", bound)};
        },
        1 + gpulab::default_grain / matrix.order());

    const std::vector<Real> values = answers.to_host();
    const auto disorder = std::is_sorted_until(values.begin(), values.end());
    checks.that(disorder == values.end(),
                text("eigenvalues[", disorder - values.begin(), "] is below the one before it"));
}

template void check_answers(gpulab::Checks&, const Matrix&, const Problem&, double,
                            const gpulab::Buffer<Indices>&, const gpulab::Buffer<float>&);
template void check_answers(gpulab::Checks&, const Matrix&, const Problem&, double,
                            const gpulab::Buffer<Indices>&, const gpulab::Buffer<double>&);

} // namespace bisection
