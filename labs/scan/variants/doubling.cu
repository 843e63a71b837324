// Hillis and Steele's scan. In each step, every element adds the one that is `distance` places to
// its left, and the distance doubles. That takes only log2(n) steps, but each step reads and writes
// the whole array.
#include "problem.h"

#include <gpulab/kernel.h>

#include <bit>

namespace {

constexpr unsigned threads = 256;

// `to` cannot be `from`, or a thread might read an element that another has already changed.
__global__ void add_from_left(const unsigned* from, unsigned* to, std::uint64_t n,
                              std::uint64_t distance) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < n) {
        to[i] = i >= distance ? from[i] + from[i - distance] : from[i];
    }
}

} // namespace

void solve(const Problem& problem) {
    const std::uint64_t n = problem.n;
    auto* spare = gpulab::scratch<unsigned>(n);
    const unsigned* from = problem.x;
    std::uint64_t distance = 1;
    // A single element needs one step too, to be copied.
    for (auto steps_left = std::bit_width((n - 1) | 1); steps_left > 0; --steps_left) {
        unsigned* to = steps_left % 2 == 1 ? problem.y : spare; // the last step writes y
        add_from_left<<<gpulab::blocks_for(n, threads), threads>>>(from, to, n, distance);
        from = to;
        distance *= 2;
    }
    gpulab::check(cudaGetLastError(), "kernel launch");
}
