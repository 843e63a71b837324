// Writes the answers that problem.h asks for.
#pragma once

#include "problem.h"

#include <gpulab/kernel.h>

inline void clear_answers(const Problem& problem) {
    gpulab::check(cudaMemsetAsync(problem.counts, 0, problem.stretches * sizeof *problem.counts),
                  "cudaMemsetAsync");
    if (problem.listed != nullptr) {
        const std::size_t words = (problem.hi - problem.lo) / 32 + 1;
        gpulab::check(cudaMemsetAsync(problem.listed, 0, words * sizeof(unsigned)),
                      "cudaMemsetAsync");
    }
}

__device__ inline void list_prime(const Problem& problem, std::uint64_t prime) {
    const std::uint64_t i = prime - problem.lo;
    atomicOr(&problem.listed[i / 32], 1U << (i % 32));
}

// Counts and lists one prime, if it is in the range. An atomic add for each prime is too slow for
// more than a few thousand.
__device__ inline void record_prime(const Problem& problem, std::uint64_t prime) {
    if (prime < problem.lo || prime > problem.hi) {
        return;
    }
    atomicAdd(&problem.counts[(prime - problem.lo) / problem.stretch], 1ULL);
    if (problem.listed != nullptr) {
        list_prime(problem, prime);
    }
}
