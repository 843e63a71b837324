// The emulated device. Its figures are the same on every machine, so that gating is too.
#pragma once

#include "place.h"

#include <bit>
#include <cstdint>

namespace gpulab::emulator::hardware {

constexpr unsigned warp_size = 32;
constexpr unsigned max_threads_per_block = 1024;
constexpr Extent max_block_size = {1024, 1024, 64};
constexpr Extent max_grid_size = {0x7fffffff, 0xffff, 0xffff};
constexpr std::uint64_t memory = 8ULL << 30;
constexpr unsigned shared_per_block = 48 << 10;
constexpr unsigned most_shared_per_block = 227 << 10; // in any generation

constexpr unsigned warpgroup_size = 128;
constexpr unsigned portable_cluster_size = 8;
constexpr unsigned max_cluster_size = 16;

// Few, so that a grid that is sized to fill the device stays small.
constexpr unsigned few_multiprocessors = 8;
// For an estimate it is the GPU's number, so that such a grid is as it would be there.
inline constinit unsigned multiprocessors = few_multiprocessors;

// The limits that differ between generations of GPUs.
struct Generation {
    int architecture; // 86 is compute capability 8.6
    unsigned shared_per_block_opt_in;
    unsigned shared_per_multiprocessor;
    unsigned threads_per_multiprocessor;
    unsigned blocks_per_multiprocessor;

    int major() const { return architecture / 10; }
    int minor() const { return architecture % 10; }
    unsigned reserved_shared_per_block() const { return architecture >= 80 ? 1024 : 0; }
};

const Generation& generation();
// What -arch=sm_XY asks for. If several files differ, the latest generation is taken.
void select_generation(int architecture);
// Labs and solutions run on this one, whatever their files ask for.
void select_device_of_labs();
void set_residents(unsigned threads, unsigned blocks);
// Whether the device has what came with this generation. With no -arch it has everything.
bool has_features_of(int architecture);

constexpr unsigned warps_for(unsigned threads) {
    return (threads + warp_size - 1) / warp_size;
}

template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(std::countr_zero(lanes));
    }
}

// Shared memory is given out in multiples of this.
unsigned shared_unit();

// How many such blocks a multiprocessor holds at once. `threads` is at least 1. `carveout` is the
// percentage of the shared memory that the kernel asks for, or -1 for all.
unsigned occupancy(unsigned threads, std::uint64_t shared_bytes, int carveout = -1);

} // namespace gpulab::emulator::hardware
