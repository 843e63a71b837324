// CUB in a warp, in a block whose last warp is short, and over the device.
#pragma once

#include "common.h"

#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <algorithm>

namespace cub_algorithms {

// It does not commute, so it shows the order in which values are combined.
struct Later {
    __device__ int operator()(int /*earlier*/, int later) const { return later; }
};

struct Differ {
    __device__ bool operator()(int a, int b) const { return a != b; }
};

struct RunningTotal {
    int total;
    __device__ int operator()(int more) { return (total += more) - more; }
};

__global__ void in_warps() {
    using Reduce = cub::WarpReduce<int, 8>;
    using Scan = cub::WarpScan<int>;
    __shared__ Reduce::TempStorage for_reduce[4];
    __shared__ Scan::TempStorage for_scan;
    const int self = threadIdx.x;
    Reduce reduce(for_reduce[self / 8]);
    const int sum = reduce.Sum(self), last = reduce.Reduce(self, Later(), 5);
    assert(self % 8 != 0 || (sum == 8 * self + 28 && last == self + 4));
    const int length = reduce.HeadSegmentedSum(1, int(self % 8 % 3 == 0));
    assert(self % 8 % 3 != 0 || length == (self % 8 == 6 ? 2 : 3));
    int before, total;
    Scan(for_scan).ExclusiveSum(self, before, total);
    assert(before == self * (self - 1) / 2 && total == 496);
    Scan(for_scan).ExclusiveScan(self, before, -1, Later());
    assert(before == self - 1);
}

__global__ void in_a_block() {
    using Reduce = cub::BlockReduce<int, 80>;
    using Scan = cub::BlockScan<int, 80>;
    using Flags = cub::BlockDiscontinuity<int, 80>;
    __shared__ union {
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
        Flags::TempStorage flags;
    } storage;
    const int self = threadIdx.x;
    int items[] = {2 * self, 2 * self + 1}, out[2], total;
    const int sum = Reduce(storage.reduce).Sum(items);
    __syncthreads();
    const int last = Reduce(storage.reduce).Reduce(self, Later(), 41);
    assert(self != 0 || (sum == 159 * 80 && last == 40));
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, out, total);
    assert(out[1] == items[1] * (self + 1) && total == 159 * 80);
    __syncthreads();
    Scan(storage.scan).ExclusiveScan(items, out, -1, Later());
    assert(out[0] == items[0] - 1 && out[1] == items[0]);
    RunningTotal running = {5};
    for (int tile = 0; tile < 2; ++tile) {
        __syncthreads();
        Scan(storage.scan).ExclusiveSum(1, total, running);
        assert(total == 5 + 80 * tile + self);
    }
    __syncthreads();
    int thirds[] = {items[0] / 3, items[1] / 3};
    Flags(storage.flags).FlagHeads(out, thirds, Differ());
    assert(out[0] == (items[0] % 3 == 0) && out[1] == (items[1] % 3 == 0));
}

__global__ void sort_tile(const float* keys, int valid, int* order) {
    using Load = cub::BlockLoad<float, 64, 3, cub::BLOCK_LOAD_TRANSPOSE>;
    using Sort = cub::BlockRadixSort<float, 64, 3, int>;
    using Exchange = cub::BlockExchange<int, 64, 3>;
    __shared__ Load::TempStorage for_load;
    __shared__ Sort::TempStorage for_sort;
    __shared__ Exchange::TempStorage for_exchange;
    float own[3];
    const int first = 3 * threadIdx.x;
    int places[] = {first, first + 1, first + 2};
    Load(for_load).Load(keys, own, valid, -INFINITY);
    Sort(for_sort).SortDescending(own, places);
    Exchange(for_exchange).BlockedToStriped(places, places);
    cub::StoreDirectStriped<64>(threadIdx.x, order, places, valid);
}

EXAMPLE(cub_in_kernels) {
    in_warps<<<1, 32>>>();
    in_a_block<<<2, 80>>>();

    const auto keys = tabulate<float>(170, [](int at) { return at * 37 % 23 - 11.5; });
    const Device<float> on_device(keys);
    const Device<int> order(170);
    sort_tile<<<1, 64>>>(on_device.data(), 170, order.data());
    auto expected = tabulate<int>(170, [](int at) { return at; });
    std::stable_sort(expected.begin(), expected.end(),
                     [&](int a, int b) { return keys[a] > keys[b]; });
    EXPECT(order.is(expected));
}

#define RUN(algorithm, ...)                                                                        \
    {                                                                                              \
        size_t bytes = 0;                                                                          \
        EXPECT(cub::algorithm(nullptr, bytes, __VA_ARGS__) == cudaSuccess);                        \
        const Device<char> scratch(bytes);                                                         \
        EXPECT(cub::algorithm(scratch.data(), bytes, __VA_ARGS__) == cudaSuccess);                 \
    }

EXAMPLE(cub_over_the_device) {
    const Device<int> in = {4, -2, -2, 7, 7, 7, 0}, out(7), more(7), count(1);
    RUN(DeviceReduce::Sum, in.data(), count.data(), 7)
    EXPECT(count[0] == 21);
    RUN(DeviceScan::ExclusiveSum, in.data(), out.data(), 7)
    EXPECT(out.is({0, 4, 2, 0, 7, 14, 21}));
    const Device<int> places = {0, 1, 2, 3, 4, 5, 6};
    RUN(DeviceRadixSort::SortPairs, in.data(), out.data(), places.data(), more.data(), 7)
    EXPECT(out.is({-2, -2, 0, 4, 7, 7, 7}) && more.is({1, 2, 6, 0, 3, 4, 5}));
    const Device<int> flags = {1, 0, 0, 1, 0, 0, 1};
    RUN(DevicePartition::Flagged, places.data(), flags.data(), out.data(), count.data(), 7)
    EXPECT(out.is({0, 3, 6, 5, 4, 2, 1}) && count[0] == 3);
    RUN(DeviceRunLengthEncode::Encode, in.data(), out.data(), more.data(), count.data(), 7)
    EXPECT(count[0] == 4 && out[2] == 7 && more[2] == 3);
    const Device<int> offsets = {0, 3, 3, 7}, three(3);
    RUN(DeviceSegmentedReduce::Min, in.data(), three.data(), 3, offsets.data(), offsets.data() + 1)
    EXPECT(three.is({-2, INT_MAX, 0}));
    RUN(DeviceHistogram::HistogramEven, in.data(), three.data(), 4, -2, 7, 7)
    EXPECT(three.is({3, 0, 1}));

    // In a running sum, each of the ones would be lost beside the first value.
    std::vector<float> ones(4096, 1);
    ones[0] = 0x1p24F;
    const Device<float> reals(ones), sum(1);
    RUN(DeviceReduce::Sum, reals.data(), sum.data(), 4096)
    EXPECT(sum[0] > 0x1p24F + 4000);
}

#undef RUN

} // namespace cub_algorithms
