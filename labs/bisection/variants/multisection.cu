// Multisection: many shifts for each pass over the matrix, placed where they tell the most.
//
// A pass is a chain of n dependent steps, so the time is the number of passes times the cost of a
// step. `classic` makes over 50 passes with a division in each step. Here:
//
// - A step has no division (determinant.cuh), and a pass starts from both ends (pass.cuh).
// - A block owns a run of eigenvalues, and in each round deals its shifts among those that are
//   still open. Eigenvalues that share a bracket pool their shifts, and finished ones give theirs
//   up.
// - Once the determinant looks smooth in a bracket, the shifts close in on its zero (bracket.cuh),
//   which about doubles the correct digits in a round.
#include "bracket.cuh"
#include "pass.cuh"

namespace {

// A block can own a few more eigenvalues than it has samplers, and then they take turns to wait.
// That costs a round or two, where a second block on the multiprocessor would slow every round.
constexpr unsigned threads = samplers + warp_size;

// At least one round in four is neither a miss nor a wait, and two such more than halve a bracket.
template <class Real>
constexpr int max_rounds = 2 * (max_misses + 2) * std::numeric_limits<Real>::digits;

// The eigenvalues that a block owns. There may be none.
struct Share {
    unsigned begin;
    unsigned end;
};

// As few as gives every multiprocessor the same number of blocks. For a range of values, only the
// device knows how many there are in all.
template <class Real>
__device__ Share share_of_block(const Search<Real>& search, unsigned multiprocessors) {
    const unsigned count = search.end - search.begin;
    const unsigned full_wave = multiprocessors * threads;
    const unsigned blocks = std::max((count + full_wave - 1) / full_wave, 1U) * multiprocessors;
    const unsigned size = (count + blocks - 1) / blocks;
    const unsigned begin = search.begin + blockIdx.x * size;
    return {begin, std::min(begin + size, search.end)};
}

struct Ranking {
    unsigned rank;  // how many threads before this one are open
    unsigned total; // how many in the block are
};

// All threads of the block call this, with a barrier between one call and the next.
__device__ Ranking rank_open(bool is_open) {
    __shared__ unsigned open_in_warp[threads / warp_size];
    const unsigned lane = threadIdx.x % warp_size;
    const unsigned open_lanes = __ballot_sync(all_lanes, is_open);
    if (lane == 0) {
        open_in_warp[threadIdx.x / warp_size] = __popc(open_lanes);
    }
    __syncthreads();
    Ranking ranking{static_cast<unsigned>(__popc(open_lanes & ((1U << lane) - 1))), 0};
    for (unsigned warp = 0; warp < threads / warp_size; ++warp) {
        ranking.rank += warp < threadIdx.x / warp_size ? open_in_warp[warp] : 0;
        ranking.total += open_in_warp[warp];
    }
    return ranking;
}

// The samplers from `first` on serve one bracket, with their shifts spread evenly over `part` of
// it.
template <class Real>
struct Team {
    Interval<Real> part;
    unsigned first;
    unsigned size;
    bool skips_lo; // an end of the part that is the bracket's own needs no sample
    bool skips_hi;

    __device__ Real shift(unsigned thread) const {
        const unsigned gaps = std::max(size - 1 + skips_lo + skips_hi, 1U);
        const Real fraction =
            static_cast<Real>(thread - first + skips_lo) / static_cast<Real>(gaps);
        return std::fmin(part.lo + fraction * part.width(), part.hi);
    }
};

// Gives each open eigenvalue an equal run of the samplers, by its rank.
class Deal {
public:
    __device__ Deal(unsigned open, unsigned round)
        : open_(open), turn_(open > samplers ? round * (open - samplers) % open : 0) {}

    __device__ unsigned first_sampler(unsigned rank) const {
        return (rank * samplers + turn_) / open_;
    }
    __device__ unsigned rank_of(unsigned sampler) const {
        return ((sampler + 1) * open_ - turn_ - 1) / samplers;
    }

private:
    unsigned open_;
    unsigned turn_; // moves the empty runs on from round to round
};

// Each open eigenvalue brings its samplers to the team of its bracket.
template <class Real>
__device__ Team<Real> team_of(const Bracket<Real>& bracket, unsigned k, Share share, unsigned rank,
                              Deal deal, Real final_width) {
    const unsigned first = deal.first_sampler(rank - (k - std::max(bracket.lo.count, share.begin)));
    const unsigned size =
        deal.first_sampler(rank + (std::min(bracket.hi.count, share.end) - k)) - first;
    const Interval<Real> part = part_to_sample(bracket, size, final_width / 3);
    return {part, first, size, part.lo == bracket.lo.x, part.hi == bracket.hi.x};
}

// Thread t of a block keeps the bracket of the block's eigenvalue t. Its shift may serve any.
// The 1 lets the compiler spend registers on loading rows early, which matters more than occupancy.
template <class Real>
__global__ void __launch_bounds__(threads, 1)
    multisect(Prepared<Real> matrix, unsigned multiprocessors, Real* eigenvalues,
              Real* block_maxima) {
    __shared__ Team<Real> teams[threads]; // by rank among the open eigenvalues
    __shared__ Sample<Real> samples[threads];

    const Search<Real> search = *matrix.search;
    const Share share = share_of_block(search, multiprocessors);
    const unsigned k = share.begin + threadIdx.x;
    // Counts are only good to about eps * norm, so a narrower bracket would say no more.
    const Real final_width =
        std::fmax(search.narrow_enough, 3 * std::numeric_limits<Real>::epsilon() * search.norm);

    Bracket<Real> bracket = first_bracket(search.start, matrix.n);
    for (int round = 0; round < max_rounds<Real>; ++round) {
        const bool is_open = k < share.end && bracket.ends().width() > final_width;
        const Ranking open = rank_open(is_open);
        if (open.total == 0) {
            break;
        }
        const Deal deal(open.total, round);
        if (is_open) {
            teams[open.rank] = team_of(bracket, k, share, open.rank, deal, final_width);
        }
        __syncthreads();
        const unsigned sampler = threadIdx.x % samplers;
        samples[threadIdx.x] =
            take_sample(matrix, teams[deal.rank_of(sampler)].shift(sampler), round == 0);
        __syncthreads();
        if (is_open && teams[open.rank].size > 0) {
            const Team<Real>& team = teams[open.rank];
            bracket = narrowed(bracket, k, samples + team.first, static_cast<int>(team.size));
        }
    }
    const Real eigenvalue = std::scalbn(bracket.ends().middle(), search.exponent);
    if (k < share.end) {
        eigenvalues[k - search.begin] = eigenvalue;
    }
    if (k + 1 == share.end) {
        block_maxima[blockIdx.x] = eigenvalue;
    }
}

// Blocks that share a cluster use different shifts, so their answers can be out of order by less
// than their error. Raising each to the largest before it keeps it within that error.
template <class Real>
__global__ void put_in_order(const Search<Real>* search, unsigned multiprocessors,
                             Real* eigenvalues, const Real* block_maxima) {
    const Share share = share_of_block(*search, multiprocessors);
    if (share.begin >= share.end) {
        return;
    }
    Interval<Real> earlier = nothing<Real>();
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += threads) {
        earlier = hull(earlier, {block_maxima[block], block_maxima[block]});
    }
    earlier = hull_of_block<threads>(earlier);
    if (const unsigned k = share.begin + threadIdx.x; k < share.end) {
        eigenvalues[k - search->begin] = std::fmax(eigenvalues[k - search->begin], earlier.hi);
    }
}

template <class Real>
void solve_in(const Problem& problem, const Arrays<Real>& arrays) {
    const unsigned multiprocessors = gpulab::multiprocessors();
    const unsigned full_wave = multiprocessors * threads;
    const unsigned blocks =
        multiprocessors * gpulab::blocks_for(problem.wanted.end - problem.wanted.begin, full_wave);
    const Prepared<Real> matrix = prepare(problem, arrays);
    Real* block_maxima = gpulab::scratch<Real>(blocks);
    gpulab::launch(multisect<Real>, {blocks, threads}, matrix, multiprocessors, arrays.eigenvalues,
                   block_maxima);
    gpulab::launch(put_in_order<Real>, {blocks, threads}, matrix.search, multiprocessors,
                   arrays.eigenvalues, block_maxima);
}

} // namespace

void solve(const Problem& problem) {
    if (problem.single_precision) {
        solve_in(problem, problem.f32);
    } else {
        solve_in(problem, problem.f64);
    }
}
