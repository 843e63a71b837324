// A sieve for any range: it is cut into segments that fit shared memory, and each block sieves its
// own, with a bit for each odd number. The blocks share nothing but the sieving primes, those up to
// the root of hi, and the same code finds those first.
#include "answers.cuh"
#include "bounds.h"

namespace {

constexpr unsigned segment_words = 8192;
constexpr unsigned segment_bits = 32 * segment_words;
// Every odd number below this is used as a divisor, prime or not, so small ranges need no list.
constexpr unsigned first_listed = 257;
// Those have too many multiples for one thread each.
constexpr unsigned threads_per_small_divisor = 32;
constexpr unsigned most_blocks = 1 << 16;

// The primes from `first_listed` on, in any order.
struct PrimeList {
    unsigned* primes;
    unsigned* count;
};

// The odd numbers first, first + 2, ...
struct Odds {
    std::uint64_t first;
    std::uint64_t count;

    __host__ __device__ std::uint64_t segments() const {
        return (count + segment_bits - 1) / segment_bits;
    }

    __device__ Odds segment(std::uint64_t index) const {
        const std::uint64_t skipped = index * segment_bits;
        return {first + 2 * skipped, min(count - skipped, std::uint64_t{segment_bits})};
    }
};

// The bit of the first odd multiple that is at least the divisor's square. It works with distances
// from `first`, as the multiple itself may be beyond 2^64.
__device__ std::uint64_t first_bit(std::uint64_t first, std::uint64_t divisor) {
    if (divisor * divisor >= first) {
        return (divisor * divisor - first) / 2;
    }
    const std::uint64_t distance = divisor - 1 - (first - 1) % divisor;
    return (distance % 2 == 0 ? distance : distance + divisor) / 2;
}

// Other threads set other bits of the same words, so a plain |= would lose some.
__device__ void cross_out(unsigned* composite, Odds segment, std::uint64_t bit, unsigned step) {
    for (; bit < segment.count; bit += step) {
        atomicOr(&composite[bit / 32], 1U << (bit % 32));
    }
}

// All threads call this. `found(prime)` is called once for each prime, by one of them.
template <class Found>
__device__ void sieve_segment(Odds segment, PrimeList list, Found found) {
    __shared__ unsigned composite[segment_words];
    const auto words = static_cast<unsigned>((segment.count + 31) / 32);
    for (unsigned word = threadIdx.x; word < words; word += blockDim.x) {
        composite[word] = 0;
    }
    __syncthreads();

    constexpr unsigned shares = (first_listed - 3) / 2 * threads_per_small_divisor;
    for (unsigned share = threadIdx.x; share < shares; share += blockDim.x) {
        const unsigned divisor = 3 + share / threads_per_small_divisor * 2;
        const unsigned head_start = share % threads_per_small_divisor * divisor;
        cross_out(composite, segment, first_bit(segment.first, divisor) + head_start,
                  threads_per_small_divisor * divisor);
    }
    const unsigned listed = *list.count;
    for (unsigned i = threadIdx.x; i < listed; i += blockDim.x) {
        const unsigned prime = list.primes[i];
        cross_out(composite, segment, first_bit(segment.first, prime), prime);
    }
    __syncthreads();

    for (unsigned word = threadIdx.x; word < words; word += blockDim.x) {
        for (unsigned bits = ~composite[word]; bits != 0; bits &= bits - 1) {
            const std::uint64_t bit = 32 * word + __ffs(static_cast<int>(bits)) - 1;
            if (bit < segment.count) {
                found(segment.first + 2 * bit);
            }
        }
    }
    __syncthreads();
}

__global__ void list_primes(Odds odds, PrimeList sieving, PrimeList list) {
    for (std::uint64_t index = blockIdx.x; index < odds.segments(); index += gridDim.x) {
        sieve_segment(odds.segment(index), sieving, [&](std::uint64_t prime) {
            list.primes[atomicAdd(list.count, 1U)] = static_cast<unsigned>(prime);
        });
    }
}

// A block counts in shared memory, and adds to the answers once, at its end.
__global__ void count_primes(Odds odds, PrimeList sieving, Problem problem) {
    extern __shared__ unsigned counts[];
    for (unsigned s = threadIdx.x; s < problem.stretches; s += blockDim.x) {
        counts[s] = 0;
    }
    for (std::uint64_t index = blockIdx.x; index < odds.segments(); index += gridDim.x) {
        sieve_segment(odds.segment(index), sieving, [&](std::uint64_t prime) {
            atomicAdd(&counts[(prime - problem.lo) / problem.stretch], 1U);
            if (problem.listed != nullptr) {
                list_prime(problem, prime);
            }
        });
    }
    for (unsigned s = threadIdx.x; s < problem.stretches; s += blockDim.x) {
        if (counts[s] != 0) {
            atomicAdd(&problem.counts[s], static_cast<unsigned long long>(counts[s]));
        }
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        record_prime(problem, 2);
    }
}

Odds odds_between(std::uint64_t lo, std::uint64_t hi) {
    const std::uint64_t first = std::max<std::uint64_t>(lo | 1, 3);
    return {first, first <= hi ? (hi - first) / 2 + 1 : 0};
}

unsigned blocks_for(Odds odds) {
    return static_cast<unsigned>(std::clamp<std::uint64_t>(odds.segments(), 1, most_blocks));
}

// What it takes to sieve up to hi. From 2^64 the roots are 2^32, 2^16 and 2^8, where this stops.
PrimeList sieving_primes(std::uint64_t hi, unsigned block) {
    const std::uint64_t root = integer_root(hi);
    const PrimeList list{gpulab::scratch<unsigned>(most_primes_up_to(root)),
                         gpulab::scratch<unsigned>(1)};
    gpulab::check(cudaMemsetAsync(list.count, 0, sizeof(unsigned)), "cudaMemsetAsync");
    if (root >= first_listed) {
        const Odds odds = odds_between(first_listed, root);
        const PrimeList sieving = sieving_primes(root, block);
        list_primes<<<blocks_for(odds), block>>>(odds, sieving, list);
    }
    return list;
}

} // namespace

void solve(const Problem& problem) {
    clear_answers(problem);
    const PrimeList sieving = sieving_primes(problem.hi, problem.block);
    const Odds odds = odds_between(problem.lo, problem.hi);
    const std::size_t shared_bytes = problem.stretches * sizeof(unsigned);
    count_primes<<<blocks_for(odds), problem.block, shared_bytes>>>(odds, sieving, problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
