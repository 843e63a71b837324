// One run of a launch: deals its clusters of blocks to the cores, and holds the grid barrier.
//
// Those that are checked, counted or seeded run one at a time, in an order that repeats. One
// that seems to wait for another is set aside, as long as the device has room for more.
#pragma once

#include "check_plan.h"
#include "cluster.h"
#include "dry_run.h"
#include "progress.h"
#include "report.h"

#include <chrono>
#include <condition_variable>

namespace gpulab::emulator {

struct GridMode {
    std::uint64_t seed = 0;          // 0 for index order
    const CheckPlan* plan = nullptr; // null if no block is checked
    bool is_counted = false;
    DryRun* dry_run = nullptr;
    bool is_timed = false; // it is a counted dry run of a sample, for an estimate
};

// Thrown through a block when the launch has failed elsewhere.
struct Abandoned {};

class Grid {
public:
    Grid(const Launch& launch, GridMode mode);

    // Returns the fault that ended it, unless a check has reported that itself.
    std::optional<Fault> run();

    const Launch& launch() const { return launch_; }
    std::uint64_t seed() const { return mode_.seed; }
    DryRun* dry_run() const { return mode_.dry_run; }
    OpCount* op_counts() { return mode_.is_counted ? op_counts_.data() : nullptr; }
    bool is_timed() const { return mode_.is_timed; }
    std::uint64_t steps() const { return steps_; }
    std::uint64_t start_time() const { return earlier_steps_; }

    // For a running block:
    void add_steps(Block& block, std::uint64_t steps);
    void note_accesses(std::uint64_t of_a_thread) {
        most_accesses_ = std::max(most_accesses_, of_a_thread);
    }
    std::atomic<const Op*> printing_call = nullptr;

private:
    using Lock = std::unique_lock<std::mutex>;

    // A cluster, by its position in the order of the launch.
    struct Next {
        std::uint64_t position;
        bool is_checked;
    };

    void work();
    Cluster* take_cluster(bool prefers_new);
    Next next_position();
    std::uint64_t next_of_sample();
    void run_cluster(Cluster& cluster, Lock& lock, Block::Stop& stop);
    void open_barrier();
    void refuse_wait_for_host(const Cluster& cluster);
    void widen_if_slow();
    void keep_to_step_limit();
    void count_time();
    void stop_checking();
    bool has_failed() const { return has_fault_ || report_.sticky_error() != cudaSuccess; }

    const Report& report_ = report();
    const Launch& launch_;
    const GridMode mode_;
    const std::uint64_t clusters_;
    const std::uint64_t most_resident_;
    const std::uint64_t stride_;
    const std::uint64_t earlier_steps_;
    std::uint64_t next_report_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point counted_until_ = start_;
    std::vector<OpCount> op_counts_;
    std::uint64_t most_accesses_ = 0;
    std::atomic<std::uint64_t> steps_ = 0;
    std::atomic<bool> has_fault_ = false;
    Progress progress_;

    // All below needs the mutex.
    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Fault> fault_;
    std::uint64_t next_position_ = 0;
    std::uint64_t end_position_;
    std::uint64_t last_ended_ = 0;
    std::uint64_t stretch_ = 0; // of a sample

    bool is_checking_; // some of the clusters that are still to start
    bool may_widen_;
    unsigned workers_ = 1;
    unsigned running_ = 0;
    unsigned idle_turns_ = 0;
    std::deque<Cluster> all_;
    std::vector<Cluster*> unused_;
    std::deque<Cluster*> waiting_;
    std::vector<Cluster*> at_barrier_;
};

} // namespace gpulab::emulator
