// A tile is a group of lanes that knows its own mask and width. Its size is part of its type, so
// there is a kernel for each size, and the compiler unrolls each loop.
#include "own_number.cuh"

#include <cooperative_groups.h>

namespace {

namespace cg = cooperative_groups;

template <unsigned Group>
__global__ void exchange(Problem problem) {
    const auto tile = cg::tiled_partition<Group>(cg::this_thread_block());
    const std::uint64_t thread = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::int64_t mine = own_number(problem, thread);
    for (int member = 0; member < int{Group}; ++member) {
        const std::int64_t theirs = tile.shfl(mine, member);
        if (thread < problem.n) {
            problem.rows[thread * Group + member] = theirs;
        }
    }
}

auto kernel_for(unsigned group) {
    switch (group) {
    case 2:
        return exchange<2>;
    case 4:
        return exchange<4>;
    case 8:
        return exchange<8>;
    case 16:
        return exchange<16>;
    default:
        return exchange<32>;
    }
}

} // namespace

void solve(const Problem& problem) {
    const unsigned blocks = gpulab::blocks_for(problem.n, problem.block);
    kernel_for(problem.group)<<<blocks, problem.block>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
