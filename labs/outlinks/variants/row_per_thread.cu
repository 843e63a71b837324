// A thread for each row, so the grid grows with n and the loop over rows is gone. The grid is
// rounded up to whole blocks, which leaves the last threads with no row.
#include "rows.h"

namespace {

using namespace outlinks;

__global__ void count_own_row(Problem problem) {
    Tally tally;
    const std::uint64_t row = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (row < problem.n) {
        count_row(problem, row, tally);
    }
    finish_rows(problem, tally);
}

} // namespace

void solve(const Problem& problem) {
    clear_answers(problem);
    const unsigned blocks = gpulab::blocks_for(problem.n, problem.block);
    count_own_row<<<blocks, problem.block>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
