// The sieve as it is first taught: one block, and an int in shared memory for each number up to hi.
//
// For each prime m, the threads share out the multiples from m * m on, a contiguous chunk each. The
// bank_conflicts lab measures what that does to the banks.
#include "answers.cuh"

namespace {

__global__ void sieve(Problem problem) {
    extern __shared__ int composite[];
    const auto hi = static_cast<unsigned>(problem.hi);

    for (unsigned n = threadIdx.x; n <= hi; n += blockDim.x) {
        composite[n] = n < 2 ? 1 : 0;
    }
    __syncthreads();

    for (unsigned m = 2; m * m <= hi; ++m) {
        // Every thread reads the same flag, so they all reach the barrier or all pass it by.
        if (composite[m] != 0) {
            continue;
        }
        const unsigned multiples = hi / m - m + 1;
        const unsigned chunk = (multiples + blockDim.x - 1) / blockDim.x;
        const unsigned end = min((threadIdx.x + 1) * chunk, multiples);
        for (unsigned i = threadIdx.x * chunk; i < end; ++i) {
            const unsigned multiple = (m + i) * m;
            composite[multiple] = 1;
        }
        __syncthreads();
    }

    for (unsigned n = threadIdx.x; n <= hi; n += blockDim.x) {
        if (composite[n] == 0) {
            record_prime(problem, n);
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    clear_answers(problem);
    // A kernel gets more than 48 KiB of shared memory only by asking.
    const auto shared_bytes = static_cast<int>((problem.hi + 1) * sizeof(int));
    gpulab::check(
        cudaFuncSetAttribute(sieve, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "cudaFuncSetAttribute");
    sieve<<<1, problem.block, shared_bytes>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
