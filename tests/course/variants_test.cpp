// The variants of the course labs. Their sizes around warps and blocks are in
// configs/regression.yaml, which another test runs.
#include "support/gpulab.h"

using namespace gpulab::test;

namespace {

// Each has several blocks and a ragged end. Several take each path of a tuned variant.
constexpr std::string_view ragged_sizes = R"(
runs:
  - {lab: vector_add, params: {n: [1, 2051]}}
  - {lab: reduction, params: {n: [1, 17003]}}
  - {lab: scan, params: {n: [1, 17003]}}
  - {lab: histogram, params: {n: [1, 33003], input: skewed}}
  - lab: transpose
    cases:
      - params: {rows: 136, columns: 132}
      - params: {rows: 189, columns: 131}
      - params: {rows: 3, columns: 1027}
      - params: {rows: 131, columns: 33}
  - {lab: convolution, params: {rows: 37, columns: 35, radius: [0, 7]}}
  - lab: convolution
    variants: [register_tiled]
    params: {rows: 73, columns: [265, 268], radius: [2, 5]}
  - {lab: matmul, params: {m: 35, n: 66, k: [1, 131], input: scaled}}
  - {lab: matmul, variants: [pipelined], params: {m: 257, n: [513, 516], k: 33}}
  - lab: matmul
    variants: [split_precision]
    params: {m: 131, n: 129, k: 129, input: [mixed, uneven]}
  - {lab: streams, params: {n: [1, 10007], chunks: 5}}
)";

// Sizes at which the tuned kernels loop, or change their shape, on the emulator.
constexpr std::string_view many_tiles = R"(
runs:
  - {lab: reduction, variants: [single_pass], params: {n: 8700001, input: integers}}
  - {lab: transpose, variants: [vectorized], params: {rows: 16501, columns: 129}}
  - {lab: scan, variants: [look_back], params: {n: 300003}}
  - {lab: histogram, variants: [replicated], params: {n: 600003}}
)";

} // namespace

TEST_CASE("every variant is clean under the emulator's checks") {
    check_passed(run_session(ragged_sizes, "emulator", {"--sanitize", "racecheck"}), 88);
}

TEST_CASE("the tuned variants pass with more tiles than the device holds") {
    check_passed(run_session(many_tiles), 4);
}

TEST_CASE("the values are those that can be worked out by hand") {
    check_passed(run_session(R"(
runs:
  - {lab: scan, params: {n: 1234, input: ones}, expect: {last: 1234}}
  - {lab: histogram, params: {n: 1234, input: constant}, expect: {total: 1234, largest: 1234}}
)"),
                 9);
}
