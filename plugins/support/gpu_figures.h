// What a GPU's file holds, for estimates of time. docs/profiler.md says what each figure means.
#pragma once

#include <string>
#include <utility>

namespace gpulab {

// clang-format off
#define GPULAB_FIGURES(EACH) \
    EACH(multiprocessors) EACH(resident_threads) EACH(resident_blocks) EACH(shared_bytes) \
    EACH(l2_bytes) EACH(clock_ghz) EACH(launch_ns) EACH(next_launch_ns) EACH(block_ns) \
    EACH(block_change_cycles) EACH(grid_barrier_cycles) EACH(float_cycles) EACH(double_cycles) \
    EACH(special_cycles) EACH(double_latency) EACH(special_latency) EACH(shared_latency) \
    EACH(barrier_latency) EACH(l1_line_cycles) EACH(shared_atomic_cycles) \
    EACH(shared_float_atomic_cycles) EACH(tensor_products) EACH(warpgroup_products) \
    EACH(double_tensor_products) EACH(dram_bytes_per_ns) EACH(unwritten_bytes) \
    EACH(l2_bytes_per_ns) EACH(l2_bytes_per_cycle) EACH(dram_scattered_ns) \
    EACH(l2_scattered_load_ns) EACH(l2_scattered_store_ns) EACH(scattered_atomic_ns) \
    EACH(address_atomic_ns) EACH(line_atomic_ns) EACH(l1_latency) EACH(l2_latency) \
    EACH(dram_latency) EACH(scattered_latency) EACH(pinned_bytes_per_ns) \
    EACH(pageable_bytes_per_ns) EACH(copy_ns)
// clang-format on

struct GpuFigures {
    std::string name;
    bool measured = false;
#define GPULAB_MEMBER(name) double name = 0;
    GPULAB_FIGURES(GPULAB_MEMBER)
#undef GPULAB_MEMBER
};

#define GPULAB_MEMBER(name) {#name, &GpuFigures::name},
inline constexpr std::pair<const char*, double GpuFigures::*> gpu_figures[] = {
    GPULAB_FIGURES(GPULAB_MEMBER)};
#undef GPULAB_MEMBER
#undef GPULAB_FIGURES

} // namespace gpulab
