#include "launch.h"

#include "events.h"
#include "grid.h"
#include "hardware.h"
#include "settings.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstring>
#include <random>

namespace gpulab::emulator {
namespace {

std::uint64_t order_seed() {
    if (settings.order == 0) {
        return 0;
    }
    std::mt19937_64 random(settings.seed ^ settings.order << 20 ^ report().counts.launches << 40);
    return std::max<std::uint64_t>(random(), 1);
}

// Returns the steps that the whole launch would take. A fault shows again in the real run.
std::uint64_t time_sample(const Launch& launch) {
    DryRun dry_run;
    Grid grid(launch, {.is_counted = true, .dry_run = &dry_run, .is_timed = true});
    const bool has_fault = grid.run().has_value();
    const std::uint64_t steps = end_sample(grid.steps());
    return has_fault ? 0 : steps;
}

} // namespace

std::uint64_t Kernel::most_dynamic_shared() const {
    const std::uint64_t left =
        hardware::shared_per_block -
        std::min<std::uint64_t>(static_shared_bytes, hardware::shared_per_block);
    return dynamic_shared_limit.value_or(left);
}

Arguments::Arguments(const Kernel& kernel, const void* const* values) {
    const Parameter last = kernel.parameters.empty() ? Parameter{} : kernel.parameters.back();
    chunks_ = std::make_shared<std::vector<Chunk>>((last.offset + last.bytes) / sizeof(Chunk) + 1);
    for (const Parameter& parameter : kernel.parameters) {
        addresses_.push_back(
            std::memcpy(bits().data() + parameter.offset, *values++, parameter.bytes));
    }
}

std::vector<const void*> Arguments::pointers(const Kernel& kernel) const {
    std::vector<const void*> found(addresses_.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (kernel.parameters[i].is_pointer) {
            found[i] = *static_cast<const void* const*>(addresses_[i]);
        }
    }
    return found;
}

std::string Launch::thread_name(std::uint64_t block, unsigned thread) const {
    return fmt::format("thread {} of block {}", shape.threads.index_name(thread),
                       shape.blocks.index_name(block));
}

// Counts come from the optimised code, with whole warps in index order. So a launch that is also
// checked or seeded runs twice, and what the first run did is undone.
void run_grid(const Launch& launch) {
    constexpr std::uint64_t most_listed = 10'000;
    if (++report().counts.launches <= most_listed) {
        report().counts.kernels.push_back(launch.kernel->name);
    }
    notify(GridStarts{launch});
    if (start_estimate(launch) && time_sample(launch) > settings.longest_launch) {
        ++coverage.launches_left_out;
        end_estimate(launch, 0);
        notify(GridUnchecked{});
        return notify(GridEnds{});
    }
    const CheckPlan plan = plan_checks(launch);
    const bool is_checked =
        is_debugged || (settings.checks != Checks::none && coverage.steps <= plan.last_step);
    const std::uint64_t seed = order_seed();
    const bool is_dry_run = settings.is_counting && (is_checked || seed != 0);
    std::optional<Fault> dry_run_fault;
    if (is_dry_run) {
        DryRun dry_run;
        dry_run_fault = Grid(launch, {.is_counted = true, .dry_run = &dry_run}).run();
    }
    const GridMode mode{.seed = seed,
                        .plan = is_checked ? &plan : nullptr,
                        .is_counted = settings.is_counting && !is_dry_run};
    Grid grid(launch, mode);
    if (std::optional<Fault> fault = grid.run(); fault || dry_run_fault) {
        report().fail(std::move(fault ? *fault : *dry_run_fault));
    }
    end_estimate(launch, grid.steps());
    if (const Op* call = grid.printing_call) {
        notify(KernelPrinted{call->site->place, launch.place});
    }
    notify(GridEnds{});
    std::fflush(stdout);
}

} // namespace gpulab::emulator
