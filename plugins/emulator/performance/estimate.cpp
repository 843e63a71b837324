#include "estimate.h"

#include <cmath>

namespace gpulab::emulator {
namespace {

constexpr double registers_of_multiprocessor = 65'536;

// Waits and work overlap well unless they are about equally long, since queues then form.
double overlapped(double waits, double work) {
    return std::cbrt(std::pow(waits, 3) + std::pow(work, 3));
}

std::vector<std::pair<Place, double>> costliest_lines(const Program& program,
                                                      const TimedBlocks& timed, Unit unit) {
    std::map<std::pair<std::string_view, int>, std::pair<Place, double>> by_line;
    double all = 0;
    for (std::size_t i = 0; i < timed.ops.size(); ++i) {
        const Place place = program.ops[i].site->place;
        if (const double cycles = timed.ops[i][unit]; cycles > 0 && place.line != 0) {
            by_line.try_emplace({place.file, place.line}, place, 0).first->second.second += cycles;
        }
        all += timed.ops[i][unit];
    }
    std::vector<std::pair<Place, double>> lines;
    for (const auto& [key, line] : by_line) {
        if (line.second >= all / 10) {
            lines.emplace_back(line.first, line.second / all);
        }
    }
    std::ranges::stable_sort(lines, std::greater(), &std::pair<Place, double>::second);
    lines.resize(std::min<std::size_t>(lines.size(), 3));
    return lines;
}

} // namespace

// The assembler needs a few registers beyond those that are live. It squeezes a kernel that is near
// 32 into those, which allow full occupancy, and any kernel into as few as let its block run.
Placement place_on(const GpuFigures& gpu, const Launch& launch) {
    const Kernel& kernel = *launch.kernel;
    const double warps = hardware::warps_for(launch.shape.threads.volume()),
                 threads = warps * hardware::warp_size;
    const double wanted = std::ceil((kernel.optimised->live_words + 6) / 8.0) * 8;
    const double registers = std::min(
        {wanted == 40 ? 32 : wanted, 255.0, std::floor(registers_of_multiprocessor / threads)});
    const auto shared = static_cast<double>(launch.shape.shared_bytes + kernel.static_shared_bytes);
    const std::pair<double, const char*> limits[] = {
        {gpu.resident_threads / threads, ""},
        {gpu.resident_blocks, "the blocks are small"},
        {gpu.shared_bytes / (shared + 1024), "each block has much shared memory"},
        {registers_of_multiprocessor / (registers * threads), "each thread needs many registers"}};
    const auto [resident, limit] =
        std::ranges::min(limits, {}, [](const auto& one) { return std::floor(one.first); });
    const auto blocks = static_cast<double>(launch.shape.blocks.volume());
    return {blocks, warps, registers, shared, std::max(std::floor(resident), 1.0), limit};
}

Estimate estimate_of(const GpuFigures& gpu, const Program& program, const Placement& placement,
                     const TimedBlocks& timed, const Caches& caches, double scale) {
    const double wave = gpu.multiprocessors * placement.resident;
    const double share_of_busiest =
        std::ceil(placement.blocks / gpu.multiprocessors) / placement.blocks;
    Demand all;
    for (const Demand& demand : timed.ops) {
        all.add(demand, scale);
    }
    std::for_each(all.cycles.begin(), &all[Unit::l2],
                  [&](double& cycles) { cycles *= share_of_busiest; });
    const double dram_bytes = caches.dram_bytes(scale, std::min(wave, placement.blocks));
    all[Unit::dram] = dram_bytes / gpu.dram_bytes_per_ns * gpu.clock_ghz;
    all[Unit::atomics] = std::max(all[Unit::atomics], caches.longest_queue(scale));
    const Unit busiest = all.busiest(Unit::stall);
    const double work = all.of_hardware(busiest),
                 starts = placement.blocks * gpu.block_ns * gpu.clock_ghz;

    const double mean = timed.cycles / timed.blocks;
    const double block = timed.cycles * scale / placement.blocks; // more, if a block was cut short
    const double waves =
        std::max(placement.blocks / wave, std::ceil(placement.blocks / wave) - 0.5);
    const double waits =
        std::max(waves, 1.0) * block + std::max(waves - 1, 0.0) * gpu.block_change_cycles;
    // Where work is taken from a counter, the first block here takes it all. A GPU deals it out.
    const double tail =
        timed.longest / std::max(timed.most_tickets - 1.0, 1.0) * block / std::max(mean, 1.0);
    const double most_work = std::max(work, starts);
    // A block's own time already holds its work, where it has its multiprocessor to itself.
    const double own_work =
        busiest < Unit::l2 && work >= starts
            ? work / std::min(placement.resident, std::ceil(placement.blocks / gpu.multiprocessors))
            : 0;
    const double longest_wait = std::max(waits, tail);
    const double cycles =
        own_work + overlapped(std::max(longest_wait - own_work, 0.0), most_work - own_work);

    Estimate estimate{gpu.launch_ns + cycles / gpu.clock_ghz};
    using enum Estimate::Bound;
    estimate.bound = cycles / gpu.clock_ghz < gpu.launch_ns        ? launch
                     : work > 0.6 * std::max(longest_wait, starts) ? unit
                     : starts > 0.6 * longest_wait                 ? block_starts
                     : tail > 2 * waits                            ? imbalance
                                                                   : latency;
    estimate.unit = estimate.bound == unit ? busiest : Unit::stall;
    estimate.placement = placement;
    estimate.active_lanes = timed.lanes / std::max(timed.steps, 1.0) / hardware::warp_size;
    estimate.flops = timed.flops * scale * estimate.active_lanes;
    estimate.dram_bytes = dram_bytes;
    estimate.is_sampled = scale != 1;
    if (estimate.bound != launch && estimate.bound != block_starts) {
        estimate.lines = costliest_lines(program, timed, estimate.unit);
    }
    return estimate;
}

} // namespace gpulab::emulator
