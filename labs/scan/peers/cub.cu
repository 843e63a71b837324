// NVIDIA's own scan, which also uses decoupled look-back.
#include "problem.h"

#include <gpulab/cub.h>

#include <cub/device/device_scan.cuh>

void solve(const Problem& problem) {
    gpulab::call_cub(
        "DeviceScan::InclusiveSum", problem.n, [&](void* scratch, auto& bytes, auto n) {
            return cub::DeviceScan::InclusiveSum(scratch, bytes, problem.x, problem.y, n);
        });
}
