// NVIDIA's own radix sort, which is also Onesweep.
#include "problem.h"

#include <gpulab/cub.h>

#include <cub/device/device_radix_sort.cuh>

void solve(const Problem& problem) {
    // Every n fits 32 bits, and one type of count halves the time of the build.
    const auto n = static_cast<unsigned>(problem.n);
    gpulab::call_cub("DeviceRadixSort::SortKeys", n, [&](void* scratch, auto& bytes, auto) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, problem.keys, problem.sorted, n);
    });
}
