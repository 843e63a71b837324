// NVIDIA's own histogram, with 257 boundaries from 0 to 256: a bin for each value of a byte.
#include "problem.h"

#include <gpulab/cub.h>

#include <cub/device/device_histogram.cuh>

void solve(const Problem& problem) {
    gpulab::call_cub("HistogramEven", problem.n, [&](void* scratch, auto& bytes, auto n) {
        return cub::DeviceHistogram::HistogramEven(scratch, bytes, problem.x, problem.counts,
                                                   int{bins + 1}, 0, int{bins}, n);
    });
}
