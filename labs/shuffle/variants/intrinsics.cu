// A shuffle reads a register of another lane of the same warp, with no memory in between. With a
// width, the warp acts as several small ones, and the source lane counts from the group's start.
#include "own_number.cuh"

namespace {

constexpr unsigned warp_lanes = 32;

// The mask names the lanes that take part. The last warp of a block of 36 threads has only four.
__device__ unsigned lanes_of_this_warp() {
    const unsigned lanes = blockDim.x - threadIdx.x / warp_lanes * warp_lanes;
    return lanes >= warp_lanes ? 0xffffffff : (1U << lanes) - 1;
}

__global__ void exchange(Problem problem) {
    const std::uint64_t thread = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::int64_t mine = own_number(problem, thread);
    const unsigned mask = lanes_of_this_warp();
    const int width = static_cast<int>(problem.group);
    for (int member = 0; member < width; ++member) {
        const std::int64_t theirs = __shfl_sync(mask, mine, member, width);
        if (thread < problem.n) {
            problem.rows[thread * width + member] = theirs;
        }
    }
}

} // namespace

void solve(const Problem& problem) {
    const unsigned blocks = gpulab::blocks_for(problem.n, problem.block);
    exchange<<<blocks, problem.block>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}
