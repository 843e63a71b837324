#include "check_plan.h"

#include "settings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace gpulab::emulator {
namespace {

struct StepBudget {
    std::uint64_t in_full;
    std::uint64_t in_all;
};

constexpr StepBudget for_program{100'000'000, 150'000'000};
// The nth shape of a kernel gets an nth of this, so that thousands of shapes stay affordable.
constexpr StepBudget for_shape{10'000'000, 50'000'000};
constexpr std::uint64_t least_for_sample = 100'000;

struct KernelPast {
    std::map<std::array<std::uint64_t, 7>, std::uint64_t> launches; // by shape
    std::uint64_t shapes_with_budget = 0;
};

} // namespace

bool CheckPlan::has_neighbour_at(std::uint64_t position) const {
    return std::ranges::count(neighbours, position) > 0;
}

bool CheckPlan::has_neighbour_from(std::uint64_t position) const {
    return std::ranges::max(neighbours) >= position;
}

CheckPlan plan_checks(const Launch& launch) {
    if (settings.checks != Checks::automatic) {
        return {~0ULL, ~0ULL};
    }
    static auto& kernels = *new std::map<const Kernel*, KernelPast>;
    KernelPast& past = kernels[launch.kernel];
    const Extent blocks = launch.shape.clusters(), threads = launch.shape.threads;
    const std::uint64_t launches = ++past.launches[{
        blocks.x, blocks.y, blocks.z, threads.x, threads.y, threads.z, launch.shape.shared_bytes}];
    // A warm-up often has other arguments, so launches 2, 4, 8 and so on get a share too.
    if (!std::has_single_bit(launches)) {
        return {for_program.in_full, for_program.in_all};
    }
    const bool is_late = coverage.steps + for_shape.in_full > for_program.in_full;
    past.shapes_with_budget += launches == 1 && is_late ? 1 : 0;
    const std::uint64_t parts = std::max<std::uint64_t>(past.shapes_with_budget, 1) * launches;
    const std::uint64_t row = blocks.x, plane = row * blocks.y;
    return {std::max(for_program.in_full, coverage.steps + for_shape.in_full / parts),
            std::max(for_program.in_all,
                     coverage.steps + std::max(for_shape.in_all / parts, least_for_sample)),
            {blocks.x > 1 ? 1U : 0U, blocks.y > 1 ? row : 0, blocks.z > 1 ? plane : 0}};
}

} // namespace gpulab::emulator
