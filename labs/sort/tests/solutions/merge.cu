#include "problem.h"

#include <cuda_runtime.h>

#include <utility>

// Every round goes through global memory, and so does a last copy.
__global__ void merge_runs(const unsigned* from, unsigned* to, size_t n, size_t run) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    const size_t pair = i & ~(2 * run - 1);
    const bool is_left = i < pair + run;
    const size_t other = is_left ? pair + run : pair;
    const unsigned key = from[i];
    size_t before = 0;
    for (size_t stride = run; stride > 0; stride /= 2) {
        const size_t last = other + before + stride - 1;
        if (before + stride <= run && last < n &&
            (is_left ? from[last] < key : from[last] <= key)) {
            before += stride;
        }
    }
    to[(is_left ? i : i - run) + before] = key;
}

void solve(const Problem& p) {
    const size_t blocks = (p.n + 127) / 128;
    unsigned* spare = nullptr;
    cudaMalloc(&spare, p.n * sizeof(unsigned));
    unsigned *from = spare, *to = p.sorted;
    merge_runs<<<blocks, 128>>>(p.keys, from, p.n, 1);
    for (size_t run = 2; run < p.n || to == p.sorted; run *= 2) {
        merge_runs<<<blocks, 128>>>(from, to, p.n, run);
        std::swap(from, to);
    }
    cudaFree(spare);
}
