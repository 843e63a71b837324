// NVIDIA's own reduction.
#include "problem.h"

#include <gpulab/cub.h>

#include <cub/device/device_reduce.cuh>

void solve(const Problem& problem) {
    gpulab::call_cub("DeviceReduce::Sum", problem.n, [&](void* scratch, auto& bytes, auto n) {
        return cub::DeviceReduce::Sum(scratch, bytes, problem.x, problem.sum, n);
    });
}
