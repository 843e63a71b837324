// All rounds in one kernel, with grid.sync() between them. A waiting block keeps its place on the
// GPU, so a block that had no place yet would never arrive. A cooperative launch promises that all
// blocks are resident together, and refuses a grid too large for that.
#include "round.cuh"

#include <cooperative_groups.h>

namespace {

namespace cg = cooperative_groups;

// A barrier that also proves itself: each thread signs in before it, and counts the names after.
// Quick threads may have signed in for the next barrier by then, hence "at least".
__device__ bool sync_and_see_all(const cg::grid_group& grid, ArrivalProof& proof, unsigned round) {
    atomicAdd(&proof.arrivals, 1ULL);
    grid.sync();
    const unsigned long long seen = *static_cast<volatile unsigned long long*>(&proof.arrivals);
    return seen >= (round + 1ULL) * grid.size();
}

__global__ void all_rounds(Problem problem) {
    const cg::grid_group grid = cg::this_grid();
    if (problem.proof == nullptr) {
        for (unsigned round = 0; round < problem.rounds; ++round) {
            do_round(problem, round);
            grid.sync();
        }
        return;
    }

    unsigned witnessed = 0;
    for (unsigned round = 0; round < problem.rounds; ++round) {
        do_round(problem, round);
        witnessed += sync_and_see_all(grid, *problem.proof, round) ? 1 : 0;
    }
    atomicAdd(&problem.proof->witnesses, static_cast<unsigned long long>(witnessed));
    atomicAdd(&problem.proof->threads, 1ULL);
}

} // namespace

void solve(const Problem& problem) {
    int per_multiprocessor = 0;
    gpulab::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, all_rounds,
                                                                static_cast<int>(problem.block), 0),
                  "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    const unsigned resident = per_multiprocessor * gpulab::multiprocessors();
    gpulab::report_metric("resident_blocks", resident);
    const unsigned blocks = choose_blocks(problem, resident);
    if (blocks > resident) {
        throw gpulab::Skip(
            "needs " + std::to_string(blocks) + " blocks of " + std::to_string(problem.block) +
            " threads resident at once, and the device holds " + std::to_string(resident));
    }
    if (problem.proof != nullptr) {
        gpulab::check(cudaMemsetAsync(problem.proof, 0, sizeof(ArrivalProof)), "cudaMemsetAsync");
    }
    Problem argument = problem;
    void* arguments[] = {&argument};
    gpulab::check(cudaLaunchCooperativeKernel(all_rounds, blocks, problem.block, arguments),
                  "cudaLaunchCooperativeKernel");
}
