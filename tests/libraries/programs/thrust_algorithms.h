// Thrust beside kernels, on its own memory and on that of cudaMalloc.
#pragma once

#include "common.h"

#include <nvtx3/nvToolsExt.h>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

namespace thrust_algorithms {

__global__ void scramble(int* out) {
    out[threadIdx.x] = threadIdx.x * 37 % 100;
}

struct LookUp {
    const int* table;
    __device__ int operator()(const int& at) const { return table[at]; }
};

EXAMPLE(thrust_vectors) {
    nvtxRangePushA("sort");
    thrust::device_vector<int> values(100);
    scramble<<<1, 100>>>(thrust::raw_pointer_cast(values.data()));
    EXPECT(values[3] == 11);
    thrust::sort(values.begin(), values.end());
    const thrust::host_vector<int> sorted = values;
    EXPECT(std::vector(sorted.begin(), sorted.end()) ==
           tabulate<int>(100, [](int at) { return at; }));
    nvtxRangePop();

    // In a running sum, each of the ones would be lost beside the first value.
    thrust::device_vector<float> ones(4096, 1);
    ones[0] = 0x1p24F;
    EXPECT(thrust::reduce(ones.begin(), ones.end()) > 0x1p24F + 4000);
}

EXAMPLE(thrust_on_raw_memory) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    const Device<int> table(tabulate<int>(100, [](int at) { return -at; })), values(100);
    scramble<<<1, 100, 0, stream>>>(values.data());
    const thrust::device_ptr<int> out = thrust::device_malloc<int>(100);
    thrust::transform(thrust::cuda::par.on(stream), values.data(), values.data() + 100, out,
                      LookUp{table.data()});
    EXPECT(out[3] == -11);
    scramble<<<1, 100>>>(out.get());
    EXPECT(*thrust::device_pointer_cast(values.data() + 1) == out[1]);
    thrust::device_free(out);
    cudaStreamDestroy(stream);
}

} // namespace thrust_algorithms
