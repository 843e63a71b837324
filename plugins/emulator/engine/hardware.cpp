#include "hardware.h"

#include "region.h"

#include <algorithm>
#include <limits>

namespace gpulab::emulator::hardware {
namespace {

constexpr unsigned kib = 1024;

// With no -arch, a kernel may have as much shared memory as on any GPU.
constexpr Generation general = {75, most_shared_per_block, 228 * kib, 1024, 8};

// From the table of compute capabilities in NVIDIA's programming guide.
constexpr Generation generations[] = {
    {30, 48 * kib, 48 * kib, 2048, 16},    {37, 48 * kib, 112 * kib, 2048, 16},
    {50, 48 * kib, 64 * kib, 2048, 32},    {52, 48 * kib, 96 * kib, 2048, 32},
    {53, 48 * kib, 64 * kib, 2048, 32},    {61, 48 * kib, 96 * kib, 2048, 32},
    {62, 48 * kib, 64 * kib, 2048, 32},    {70, 96 * kib, 96 * kib, 2048, 32},
    {75, 64 * kib, 64 * kib, 1024, 16},    {80, 163 * kib, 164 * kib, 2048, 32},
    {86, 99 * kib, 100 * kib, 1536, 16},   {87, 163 * kib, 164 * kib, 1536, 16},
    {88, 99 * kib, 100 * kib, 1536, 16},   {89, 99 * kib, 100 * kib, 1536, 24},
    {90, 227 * kib, 228 * kib, 2048, 32},  {101, 227 * kib, 228 * kib, 1536, 24},
    {103, 227 * kib, 228 * kib, 2048, 32}, {110, 227 * kib, 228 * kib, 1536, 24},
    {120, 99 * kib, 100 * kib, 1536, 24},
};

Generation selected = general;
int asked_for = 0;

} // namespace

const Generation& generation() {
    return selected;
}

// A generation that is not listed has the limits of the one before it.
void select_generation(int architecture) {
    if (architecture <= asked_for) {
        return;
    }
    asked_for = architecture;
    selected = generations[0];
    for (const Generation& known : generations) {
        selected = known.architecture <= architecture ? known : selected;
    }
    selected.architecture = architecture;
}

void select_device_of_labs() {
    multiprocessors = few_multiprocessors;
    selected = general;
    selected.architecture = 90;
    asked_for = std::numeric_limits<int>::max();
}

void set_residents(unsigned threads, unsigned blocks) {
    selected.threads_per_multiprocessor = threads;
    selected.blocks_per_multiprocessor = blocks;
}

bool has_features_of(int architecture) {
    return asked_for == 0 || selected.architecture >= architecture;
}

unsigned shared_unit() {
    return selected.architecture >= 80 ? 128 : 256;
}

unsigned occupancy(unsigned threads, std::uint64_t shared_bytes, int carveout) {
    const std::uint64_t taken =
        round_up(shared_bytes + selected.reserved_shared_per_block(), shared_unit());
    std::uint64_t all = selected.shared_per_multiprocessor;
    if (carveout >= 0 && selected.architecture >= 80) {
        // The cache can be split only in these ways, and gives at least what one block takes.
        const std::uint64_t least = std::max(taken, all * carveout / 100);
        for (const std::uint64_t size : {196, 164, 132, 100, 64, 32, 16, 8}) {
            if (size * kib >= least) {
                all = std::min(all, size * kib);
            }
        }
    }
    const std::uint64_t by_shared = all / std::max<std::uint64_t>(taken, 1);
    return std::min({selected.blocks_per_multiprocessor, static_cast<unsigned>(by_shared),
                     selected.threads_per_multiprocessor / warp_size / warps_for(threads)});
}

} // namespace gpulab::emulator::hardware
