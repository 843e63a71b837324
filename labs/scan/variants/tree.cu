// Brent and Kung's scan, with a launch for each level of the tree. The way up sums groups of 2, 4,
// 8... elements into the last element of each group. The way down hands finished sums on to the
// elements in between. It makes fewer than 2n additions, but all of them in global memory, and on
// most levels the elements that a warp uses are far apart.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

__global__ void copy_input(Problem p) {
    const std::uint64_t i = gpulab::global_thread();
    if (i < p.n) {
        p.y[i] = p.x[i];
    }
}

// From `first` on, every (2 * distance)-th element adds the one `distance` places to its left.
__global__ void add_from_left(Problem p, std::uint64_t first, std::uint64_t distance) {
    const std::uint64_t i = first + gpulab::global_thread() * 2 * distance;
    if (i < p.n) {
        p.y[i] += p.y[i - distance];
    }
}

void launch_level(const Problem& problem, std::uint64_t first, std::uint64_t distance) {
    const unsigned blocks = gpulab::blocks_for(problem.n / (2 * distance), threads);
    add_from_left<<<blocks, threads>>>(problem, first, distance);
}

} // namespace

void solve(const Problem& problem) {
    copy_input<<<gpulab::blocks_for(problem.n, threads), threads>>>(problem);
    std::uint64_t distance = 1;
    for (; 2 * distance <= problem.n; distance *= 2) {
        launch_level(problem, 2 * distance - 1, distance);
    }
    for (distance /= 2; distance > 0; distance /= 2) {
        launch_level(problem, 3 * distance - 1, distance);
    }
    gpulab::check(cudaGetLastError(), "kernel launch");
}
