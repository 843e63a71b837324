// Batcher's bitonic network. Which places are compared never depends on the keys, so each step is
// one launch with a thread for each pair. There are about log2(n)^2 / 2 steps.
//
// In this form the smaller key always goes left. Places past the end can then be thought to hold
// infinity, which never moves, so any n works.
#include "problem.h"

#include <gpulab/kernel.h>

namespace {

constexpr unsigned threads = 256;

// Compares each place whose bit `distance` is 0 with the place that differs in the bits `flipped`.
__global__ void compare(unsigned* keys, std::uint64_t n, std::uint64_t distance,
                        std::uint64_t flipped) {
    const std::uint64_t pair = gpulab::global_thread();
    const std::uint64_t left = 2 * pair - (pair & (distance - 1));
    const std::uint64_t right = left ^ flipped;
    if (right < n) {
        const unsigned a = keys[left];
        const unsigned b = keys[right];
        keys[left] = min(a, b);
        keys[right] = max(a, b);
    }
}

} // namespace

void solve(const Problem& p) {
    gpulab::check(
        cudaMemcpyAsync(p.sorted, p.keys, p.n * sizeof(unsigned), cudaMemcpyDeviceToDevice),
        "cudaMemcpyAsync");
    for (std::uint64_t run = 1; run < p.n; run *= 2) {
        for (std::uint64_t distance = run; distance > 0; distance /= 2) {
            const std::uint64_t pairs = (p.n + 2 * distance - 1) / (2 * distance) * distance;
            // Joining two runs starts by comparing one with the mirror image of the other.
            gpulab::launch(compare, {gpulab::blocks_for(pairs, threads), threads}, p.sorted, p.n,
                           distance, distance == run ? 2 * run - 1 : distance);
        }
    }
}
