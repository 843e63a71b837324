// Exercise sort/merge: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned threads = 256;

// `from` is made of sorted runs of `run` keys. The last may be shorter, or have no partner.
__global__ void merge_runs(const unsigned* from, unsigned* to, size_t n, size_t run) {
    // TODO: find this thread's key, its run, and the run that it is merged with.
    // TODO: count the keys of that run which go before it, by a binary search. Mind equal keys.
    // TODO: store the key at its place.
}

void solve(const Problem& p) {
    unsigned* spare = nullptr;
    cudaMalloc(&spare, p.n * sizeof(unsigned));
    merge_runs<<<(p.n + threads - 1) / threads, threads>>>(p.keys, spare, p.n, 1);
    // TODO: merge again with runs of 2, 4, 8 and so on. The last round must write p.sorted.
    cudaFree(spare);
}
