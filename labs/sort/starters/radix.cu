// Exercise sort/radix: problem.h states the task, and README.md explains it.
#include "problem.h"

#include <cuda_runtime.h>

constexpr unsigned bits = 4; // in a digit
constexpr unsigned digits = 1 << bits;
constexpr unsigned threads = 256; // a tile has one key for each

__global__ void count_digits(const unsigned* from, size_t n, unsigned shift, unsigned* table) {
    // TODO: count the digits of this block's tile into table[digit * gridDim.x + blockIdx.x].
}

__global__ void move_keys(const unsigned* from, unsigned* to, size_t n, unsigned shift,
                          const unsigned* table) {
    // TODO: count the keys before this thread's in the tile that have the same digit.
    // TODO: add the table's entry to that, and store the key there.
}

void solve(const Problem& p) {
    const size_t tiles = (p.n + threads - 1) / threads;
    unsigned* spare = nullptr;
    unsigned* table = nullptr;
    cudaMalloc(&spare, p.n * sizeof(unsigned));
    cudaMalloc(&table, digits * tiles * sizeof(unsigned));
    const unsigned* from = p.keys;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        unsigned* to = from == spare ? p.sorted : spare;
        count_digits<<<tiles, threads>>>(from, p.n, shift, table);
        // TODO: replace each entry of the table by the sum of those before it, as in the scan lab.
        move_keys<<<tiles, threads>>>(from, to, p.n, shift, table);
        from = to;
    }
    cudaFree(spare);
    cudaFree(table);
}
