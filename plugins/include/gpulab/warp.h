// Sums and maxima across the 32 lanes of a warp, in a block of one dimension. All 32 must make the
// call.
#pragma once

#include <cuda_runtime.h>

namespace gpulab {

inline constexpr unsigned warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xffffffff;

// Every lane gets the sum of all the lanes' values, or of its group of `lanes` neighbours.
template <class T>
__device__ T warp_sum(T value, int lanes = warp_lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(all_lanes, value, distance);
    }
    return value;
}

__device__ inline float warp_max(float value, int lanes = warp_lanes) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(all_lanes, value, distance));
    }
    return value;
}

// Lane k gets the sum of the values of lanes 0 to k.
template <class T>
__device__ T warp_inclusive_sum(T value) {
    for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
        const T lower = __shfl_up_sync(all_lanes, value, distance);
        if (threadIdx.x % warp_lanes >= distance) {
            value += lower;
        }
    }
    return value;
}

} // namespace gpulab
