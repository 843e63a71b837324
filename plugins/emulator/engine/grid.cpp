#include "grid.h"

#include "helpers.h"
#include "settings.h"

#include <cores.h>
#include <fmt/format.h>

#include <numeric>

namespace gpulab::emulator {
namespace {

// Waking other cores costs more than a launch this short takes.
constexpr std::chrono::microseconds worth_sharing{100};

// Far more than a loop that only reads the host's memory would take.
constexpr unsigned most_idle_turns = 20'000;

// So that a limit also ends a loop of launches that do next to nothing.
constexpr std::uint64_t steps_for_launch = 200;

std::uint64_t next_report_after(std::uint64_t steps) {
    constexpr std::uint64_t between_reports = 1 << 16;
    return (steps / between_reports + 1) * between_reports;
}

unsigned cores() {
    static const unsigned count = usable_cores();
    return count;
}

std::uint64_t resident_blocks(const Launch& launch) {
    return std::uint64_t{hardware::multiprocessors} *
           std::max(1U, hardware::occupancy(launch.shape.threads.volume(),
                                            launch.shape.shared_bytes +
                                                launch.kernel->static_shared_bytes));
}

// Stepping by a stride coprime to their number visits every block once.
std::uint64_t seeded_stride(std::uint64_t seed, std::uint64_t blocks) {
    std::uint64_t stride = seed == 0 ? 1 : (seed >> 32) % blocks;
    while (std::gcd(stride, blocks) != 1) {
        ++stride;
    }
    return stride;
}

} // namespace

// A library's kernel may count on the order in which a GPU starts blocks, as CUB's scan does.
Grid::Grid(const Launch& launch, GridMode mode)
    : launch_(launch), mode_(mode), clusters_(launch.shape.clusters().volume()),
      most_resident_(
          std::max<std::uint64_t>(resident_blocks(launch) / launch.shape.cluster.volume(), 1)),
      stride_(launch.kernel->place.line == 0 ? 0 : seeded_stride(mode.seed, clusters_)),
      earlier_steps_(coverage.all_steps + steps_for_launch),
      next_report_(next_report_after(coverage.all_steps)),
      op_counts_(mode.is_counted ? launch.kernel->optimised->ops.size() : 0), progress_(launch),
      end_position_(clusters_), is_checking_(mode.plan != nullptr),
      may_widen_(mode.seed == 0 && !mode.is_counted && !settings.has_step_limit()) {}

std::optional<Fault> Grid::run() {
    if (!is_checking_ && mode_.dry_run == nullptr) {
        notify(GridUnchecked{});
    }
    work();
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return workers_ == 0; });
    count_time();
    if (mode_.is_counted && !mode_.is_timed) {
        notify(OpsCounted{*launch_.kernel->optimised, op_counts_, most_accesses_});
    }
    if (mode_.dry_run == nullptr) {
        coverage.blocks += launch_.shape.blocks.volume();
        coverage.all_steps = earlier_steps_ + steps_;
        // A race that waits for the end of its block may be the cause of the fault.
        if (fault_) {
            report().fail(*fault_);
        }
        std::ranges::for_each(all_, &Cluster::stop_checking);
    }
    return fault_;
}

void Grid::work() {
    Lock lock(mutex_);
    for (Block::Stop stop = Block::Stop::ended; !has_failed();) {
        try {
            if (Cluster* cluster = take_cluster(stop != Block::Stop::ended)) {
                run_cluster(*cluster, lock, stop);
                widen_if_slow();
            } else if (running_ != 0) {
                changed_.wait(lock);
            } else if (!at_barrier_.empty()) {
                open_barrier();
            } else {
                break;
            }
        } catch (Fault& fault) {
            fault_ = fault_ ? std::move(fault_) : std::move(fault);
            has_fault_ = true;
        } catch (const Abandoned&) {
            break;
        }
    }
    --workers_;
    changed_.notify_all();
}

Cluster* Grid::take_cluster(bool prefers_new) {
    const bool may_start =
        next_position_ < end_position_ && waiting_.size() + at_barrier_.size() + running_ <
                                              std::max<std::uint64_t>(most_resident_, workers_);
    if (!waiting_.empty() && !(prefers_new && may_start)) {
        Cluster* cluster = waiting_.front();
        waiting_.pop_front();
        return cluster;
    }
    if (!may_start) {
        return nullptr;
    }
    if (unused_.empty()) {
        unused_.push_back(&all_.emplace_back(*this));
    }
    Cluster* cluster = unused_.back();
    unused_.pop_back();
    const auto [position, is_checked] = next_position();
    coverage.checked_blocks += is_checked ? cluster->size() : 0;
    cluster->start(mode_.seed == 0 || stride_ == 0
                       ? position
                       : (__uint128_t{position} * stride_ + mode_.seed) % clusters_,
                   is_checked);
    return cluster;
}

// Once checking has cost enough, it is kept for a sample. Races show between the first block and
// its neighbours, and a missing bounds check in the last block. That one runs early, while it still
// has the machine to itself.
Grid::Next Grid::next_position() {
    if (mode_.is_timed) {
        return {next_of_sample(), false};
    }
    const std::uint64_t position = next_position_;
    if (!is_checking_ || launch_.shape.is_cooperative || coverage.steps < mode_.plan->end_of_full ||
        position == 0 || position + 1 == end_position_ || mode_.plan->has_neighbour_at(position)) {
        return {next_position_++, is_checking_};
    }
    notify(GridUnchecked{});
    if (mode_.plan->has_neighbour_from(position)) {
        return {next_position_++, false};
    }
    is_checking_ = false;
    return {--end_position_, true};
}

// A sample is a few stretches of neighbouring blocks, which share what is in the caches. Where a
// block may wait for earlier ones, it is one stretch.
std::uint64_t Grid::next_of_sample() {
    const std::uint64_t stretches = launch_.kernel->optimised->may_wait_for_blocks ? 1 : 4;
    if (!launch_.shape.is_cooperative &&
        steps_ * stretches >= (stretch_ + 1) * settings.estimate_steps) {
        ++stretch_;
        next_position_ = std::max(next_position_,
                                  (clusters_ - 1) * stretch_ / stretches * (stretches > 1 ? 1 : 0));
        end_position_ = stretch_ == stretches ? 0 : end_position_;
    }
    return next_position_++;
}

void Grid::run_cluster(Cluster& cluster, Lock& lock, Block::Stop& stop) {
    ++running_;
    lock.unlock();
    try {
        stop = cluster.run();
    } catch (...) {
        lock.lock();
        throw;
    }
    lock.lock();
    --running_;
    idle_turns_ = stop == Block::Stop::polling && !cluster.activity().has_made_progress &&
                          !cluster.activity().has_read_clock && running_ == 0
                      ? idle_turns_ + 1
                      : 0;
    if (stop == Block::Stop::ended) {
        last_ended_ = cluster.block(0).rank();
        progress_.add_blocks(cluster.size());
        unused_.push_back(&cluster);
    } else if (stop == Block::Stop::polling) {
        waiting_.push_back(&cluster);
        refuse_wait_for_host(cluster);
    } else {
        at_barrier_.push_back(&cluster);
    }
}

void Grid::refuse_wait_for_host(const Cluster& cluster) {
    if (idle_turns_ > most_idle_turns && cluster.activity().host_poll != nullptr) {
        throw Fault{error(
            "unsupported",
            "a kernel reads the host's memory again and again, as if it waited for the host",
            {cluster.activity().host_poll->site->place},
            "The emulator runs a kernel to its end before the host goes on, so this needs a GPU.")};
    }
}

void Grid::open_barrier() {
    if (at_barrier_.size() != clusters_) {
        const Extent& blocks = launch_.shape.blocks;
        const Block& waiting = at_barrier_.back()->block(0);
        throw Fault{error(
            "grid_barrier",
            fmt::format("block {} waits at grid.sync(), but block {} has ended without reaching it",
                        blocks.index_name(waiting.rank()), blocks.index_name(last_ended_)),
            {waiting.barrier_place()},
            "Every block must reach each grid.sync(), so do not return before it.")};
    }
    if (is_checking_) {
        notify(GridBarrier{});
    }
    if (mode_.seed != 0) {
        // The blocks that were last before the barrier are first after it.
        std::ranges::reverse(at_barrier_);
    }
    for (Cluster* cluster : std::exchange(at_barrier_, {})) {
        cluster->pass_grid_barrier();
        waiting_.push_back(cluster);
    }
    changed_.notify_all();
}

void Grid::widen_if_slow() {
    if (!may_widen_ || is_checking_ || std::ranges::any_of(all_, &Cluster::checked_blocks) ||
        std::chrono::steady_clock::now() - start_ < worth_sharing) {
        return;
    }
    may_widen_ = false;
    try {
        for (; workers_ < std::min<std::uint64_t>(cores(), clusters_); ++workers_) {
            start_helper([this] { work(); });
        }
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): fewer cores do it all
    }
}

void Grid::add_steps(Block& block, std::uint64_t steps) {
    if (has_failed() || (mode_.is_timed && steps_ > most_timed_steps)) {
        throw Abandoned();
    }
    constexpr std::uint64_t between_looks = 1 << 18;
    if ((steps_.fetch_add(steps) + steps) % between_looks < steps) {
        progress_.show_if_due();
    }
    if (settings.has_step_limit()) {
        keep_to_step_limit();
    }
    if (block.is_checked()) {
        coverage.steps += steps;
        if (coverage.steps > mode_.plan->last_step) {
            stop_checking();
        }
    }
}

void Grid::keep_to_step_limit() {
    const std::uint64_t all_steps = earlier_steps_ + steps_;
    if (all_steps > settings.step_limit) {
        throw Fault{error("step_limit",
                          fmt::format("the kernel '{}' was still running after {} steps",
                                      launch_.kernel->name, settings.step_limit),
                          {launch_.place},
                          "Look for an endless loop, or for far more work than is needed."),
                    cudaErrorLaunchFailure, FaultKind::timeout};
    }
    if (all_steps >= next_report_) {
        next_report_ = next_report_after(all_steps);
        count_time();
        if (report().on_progress) {
            report().on_progress();
        }
    }
}

void Grid::count_time() {
    const auto before = std::exchange(counted_until_, std::chrono::steady_clock::now());
    coverage.kernel_time += counted_until_ - before;
}

// No other block runs beside one that is checked.
void Grid::stop_checking() {
    for (Cluster& cluster : all_) {
        coverage.checked_blocks -= cluster.checked_blocks();
        cluster.stop_checking();
    }
    is_checking_ = false;
    notify(GridUnchecked{});
}

} // namespace gpulab::emulator
