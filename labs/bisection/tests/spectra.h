// What the tests of the variants share.
#pragma once

#include "matrix.h"
#include "support/gpulab.h"

#include <gpulab/scalar.h>

#include <cmath>
#include <iterator>
#include <sstream>

namespace bisection::test {

using namespace gpulab::test;
using gpulab::text;

inline const std::string ours = "classic, multisection";

// A session of one run. `more` is further keys of the run, in flow style.
inline std::string session(const std::string& variants, const std::string& more) {
    return "runs:\n  - {lab: bisection, variants: [" + variants + "], " + more + "}\n";
}

inline std::vector<double> numbers_in(const std::string& lines) {
    std::istringstream stream(lines);
    return {std::istream_iterator<double>(stream), {}};
}

inline std::vector<double> eigenvalues_of(const Run& run, const Json& result) {
    return numbers_in(run.artifact(result, "eigenvalues"));
}

inline std::string as_file(const Matrix& matrix) {
    std::string rows = text(matrix.order(), "\n");
    for (std::uint64_t i = 0; i < matrix.order(); ++i) {
        rows += text(i + 1, " ", matrix.d[i], " ", matrix.e[i], "\n");
    }
    return rows;
}

// The largest difference between the two, in units of eps * norm.
inline double error_in_eps(const std::vector<double>& found, const std::vector<double>& expected,
                           const Matrix& matrix) {
    REQUIRE(found.size() == expected.size());
    double largest = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        largest = std::max(largest, std::abs(found[i] - expected[i]));
    }
    return static_cast<double>(largest / (0x1p-52 * infinity_norm(matrix)));
}

} // namespace bisection::test
