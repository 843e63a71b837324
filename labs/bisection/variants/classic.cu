// Bisection with a thread for each eigenvalue.
//
// Thread k halves an interval and keeps the half that holds eigenvalue k, which a Sturm count at
// the middle reveals. A small matrix takes one block, which keeps it in shared memory. A large one
// takes many blocks, which read it through the caches.
#include "prepare.cuh"

namespace {

// Enough halvings to take a width of 4 down to the smallest number there is.
template <class Real>
constexpr int max_steps =
    std::numeric_limits<Real>::digits - std::numeric_limits<Real>::min_exponent + 3;

// Near zero the numbers lie so densely that only `narrow_enough` ends the search in good time.
template <class Real>
__device__ bool is_converged(Interval<Real> interval, Real narrow_enough) {
    const Real spacing = std::numeric_limits<Real>::epsilon() * std::abs(interval.middle());
    return interval.width() <= std::fmax(narrow_enough, spacing);
}

// Finds the wanted eigenvalue at this position of the output, if there is one.
template <class Real>
__device__ void bisect(const Row<Real>* rows, unsigned n, Search<Real> search,
                       std::uint64_t position, Real* eigenvalues) {
    const std::uint64_t k = search.begin + position;
    if (k >= search.end) {
        return;
    }
    Interval<Real> interval = search.start;
    for (int step = 0; step < max_steps<Real> && !is_converged(interval, search.narrow_enough);
         ++step) {
        const Real middle = interval.middle();
        if (count_up_to(rows, n, middle) > k) {
            interval.hi = middle;
        } else {
            interval.lo = middle;
        }
    }
    eigenvalues[position] = std::scalbn(interval.middle(), search.exponent);
}

template <class Real>
__global__ void bisect_small(Prepared<Real> matrix, Real* eigenvalues) {
    // All instances of a template share this name, so it cannot have the type Row<Real>.
    extern __shared__ __align__(16) unsigned char shared_bytes[];
    auto* rows = reinterpret_cast<Row<Real>*>(shared_bytes);
    if (threadIdx.x < matrix.n) {
        rows[threadIdx.x] = matrix.rows[threadIdx.x];
    }
    __syncthreads();
    bisect(rows, matrix.n, *matrix.search, threadIdx.x, eigenvalues);
}

template <class Real>
__global__ void bisect_large(Prepared<Real> matrix, Real* eigenvalues) {
    const std::uint64_t position = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    bisect(matrix.rows, matrix.n, *matrix.search, position, eigenvalues);
}

template <class Real>
void solve_in(const Problem& problem, const Arrays<Real>& arrays) {
    const Prepared<Real> matrix = prepare(problem, arrays);
    if (problem.is_small()) {
        const unsigned threads = problem.max_threads_block_small_matrix;
        const std::size_t shared_bytes = problem.n * sizeof(Row<Real>);
        bisect_small<<<1, threads, shared_bytes>>>(matrix, arrays.eigenvalues);
    } else {
        const unsigned threads = problem.max_threads_block;
        const std::uint64_t wanted = problem.wanted.end - problem.wanted.begin;
        bisect_large<<<gpulab::blocks_for(wanted, threads), threads>>>(matrix, arrays.eigenvalues);
    }
    gpulab::check(cudaGetLastError(), "kernel launch");
}

} // namespace

void solve(const Problem& problem) {
    if (problem.single_precision) {
        solve_in(problem, problem.f32);
    } else {
        solve_in(problem, problem.f64);
    }
}
