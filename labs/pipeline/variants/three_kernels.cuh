// A kernel for each task, and a block for each tile.
#pragma once

#include "tasks.cuh"

namespace {

__global__ void kernel_a(Problem problem) {
    task_a(problem, blockIdx.x);
}

__global__ void kernel_b(Problem problem) {
    task_b(problem, blockIdx.x);
}

__global__ void kernel_c(Problem problem) {
    task_c(problem, blockIdx.x);
}

void launch_three_kernels(const Problem& problem, cudaStream_t stream) {
    const unsigned tiles = tile_count(problem);
    kernel_a<<<tiles, problem.block, 0, stream>>>(problem);
    kernel_b<<<tiles, problem.block, 0, stream>>>(problem);
    kernel_c<<<tiles, problem.block, 0, stream>>>(problem);
    gpulab::check(cudaGetLastError(), "kernel launch");
}

} // namespace
