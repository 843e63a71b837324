// The warps of a block, with their barriers and shared memory.
//
// A warp goes as far as it can before the next gets a turn: lanes stay in step and warps do not, as
// on a GPU. An instruction that cannot go on throws a Fault.
#pragma once

#include "events.h"
#include "warp.h"

#include <random>

namespace gpulab::emulator {

class Cluster;
class Grid;

// What a barrier instruction asks for. It is the instruction's mode.
struct BarrierKind {
    enum class Vote : std::uint8_t { none, count, all, any };

    bool is_aligned = false; // as __syncthreads(): all threads must come to the same line
    bool is_grid = false;
    bool waits = true;
    Vote vote = Vote::none;
};

class Block {
public:
    enum class Stop { ended, polling, at_grid_barrier };

    static constexpr unsigned barrier_count =
        16; // that a program may use; each warpgroup has one more

    // What its threads have done since `run` was last called.
    struct Activity {
        bool has_made_progress = false; // changed memory, or passed a phase
        bool has_worked = false;        // without waiting
        bool has_read_clock = false;
        bool has_polled_memory = false;
        const Op* host_poll = nullptr; // of memory that the host may change

        // The last to ask in vain for the end of a phase.
        struct Wait {
            const Op* op = nullptr;
            unsigned thread = 0;
            std::uintptr_t barrier = 0; // of an mbarrier
        } failed_wait;
    };

    Block(Grid& grid, Cluster& cluster, unsigned rank_in_cluster);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    void start(std::uint64_t rank, bool is_checked);
    Stop run();
    void stop_checking();
    void pass_grid_barrier();
    Place barrier_place() const {
        return barriers_[0].op != nullptr ? barriers_[0].op->site->place : Place();
    }

    Grid& grid() const { return grid_; }
    Cluster& cluster() const { return cluster_; }
    unsigned rank_in_cluster() const { return rank_in_cluster_; }
    std::deque<Warp>& warps() { return warps_; }
    const Warp& warp(unsigned index) const { return warps_[index]; }
    bool has_ended() const { return live_ == 0; }
    const Launch& launch() const { return launch_; }
    const Program& program() const { return *program_; }
    std::uint64_t rank() const { return rank_; }
    const Extent& index() const { return index_; }
    bool is_checked() const { return is_checked_; }
    std::string thread_name(unsigned thread) const { return launch_.thread_name(rank_, thread); }
    // The same, for the thread that the next finding is about.
    std::string blame(unsigned thread) const;

    // For the handlers of instructions:
    OpCount* op_counts() const { return op_counts_; } // null unless the launch is counted
    void add_steps(std::uint64_t steps) {
        new_steps_ += steps;
        if (new_steps_ >= steps_per_report) {
            report_steps();
        }
    }
    // It runs fast, since threads that wait for it do so one after another.
    std::uint64_t read_clock();
    void end_threads(unsigned count) { live_ -= count; }
    // `threads` is 0 for all of the block's. The first slot of `op` is for a vote's result.
    void arrive(Warp& warp, const Op& op, unsigned number, unsigned threads, Lanes votes);
    // The same, for __syncthreads().
    void arrive(Warp& warp, const Op& op) {
        if (barriers_[0].op != &op) {
            return arrive(warp, op, 0, 0, 0);
        }
        barriers_[0].arrived += std::popcount(warp.lanes);
        warp.wait(op, Path::State::at_barrier);
    }

    std::uintptr_t shared_base() const { return reinterpret_cast<std::uintptr_t>(shared_.data()); }
    // The memory that this instruction last used. It may be out of date or empty.
    const Memory*& recent_memory(const Op& op) {
        return recent_[reinterpret_cast<std::uintptr_t>(&op) / sizeof(Op) % recent_.size()];
    }
    // Null if there is none.
    const Memory* memory_at(std::uintptr_t address, bool is_shared);
    const Memory& nearest_shared(std::uintptr_t address) const;
    void forget_global_memory();
    // Memory for the emulator's own functions, which lasts as long as this object.
    std::uintptr_t scratch(std::size_t key, std::size_t bytes);

    Activity activity;
    std::map<unsigned, cudaError_t> last_errors; // of the threads that have called the runtime
    // Where each of its mbarriers was last used, to explain a wait that never ends.
    struct BarrierUses {
        Place start, arrival, bytes;
    };
    mutable std::map<std::uintptr_t, BarrierUses> barrier_uses;
    // Whether each instruction's flow is passed to the checks, which any of them may ask for.
    mutable bool follows_values = false;

private:
    static constexpr std::uint64_t steps_per_report = 4096;

    struct Barrier {
        const Op* op = nullptr; // of the first thread to come
        unsigned first_thread = 0;
        unsigned expected = 0;
        unsigned arrived = 0;
        unsigned votes = 0;
        std::array<Lanes, hardware::max_threads_per_block / hardware::warp_size> lanes{};
    };

    struct alignas(1024) SharedRow {
        std::byte bytes[1024];
    };

    void use(const Program& program);
    void shuffle_order();
    void report_steps();
    bool is_complete(const Barrier& barrier) const;
    void open(unsigned number);

    // In explain.cpp:
    Fault explain_split_barrier(const Barrier& barrier, const Warp& warp, const Op& op) const;
    Fault explain_deadlock() const;
    void check_grid_barrier() const;
    void warn_of_ended_threads(const Barrier& barrier) const;

    Grid& grid_;
    Cluster& cluster_;
    const unsigned rank_in_cluster_;
    const Launch& launch_;
    OpCount* const op_counts_;
    const Program* program_ = nullptr;
    std::uint64_t rank_ = 0;
    Extent index_{};
    bool is_checked_ = false;
    unsigned live_ = 0;
    std::uint64_t new_steps_ = 0;
    std::uint64_t clock_ = 0;
    std::deque<Warp> warps_;
    std::vector<Warp*> order_;
    std::minstd_rand random_;
    std::array<Barrier, barrier_count + hardware::max_threads_per_block / hardware::warpgroup_size>
        barriers_{};
    unsigned barriers_in_use_ = 0; // a bit for each

    std::vector<SharedRow> shared_;
    std::vector<Memory> shared_memories_;              // the dynamic one is the last
    std::map<std::uintptr_t, Memory> global_memories_; // by their ends
    std::map<std::size_t, std::vector<RegisterLine>> scratch_;
    std::array<const Memory*, 512> recent_{};
};

} // namespace gpulab::emulator
