// How long each block would take with a multiprocessor to itself, and what it asks of each unit.
//
// An instruction starts once its sources are there. NVIDIA's assembler moves loads up as far as it
// can, so only a barrier, the end of a loop's round, or a store holds up what comes after it.
#pragma once

#include "caches.h"

#include <deque>

namespace gpulab::emulator {

struct TimedBlocks {
    std::vector<Demand> ops;
    double blocks = 0;
    double cycles = 0; // summed over the blocks
    double longest = 0;
    double steps = 0;
    double lanes = 0; // that were active in those
    double flops = 0;
    unsigned most_tickets = 0; // the times that one warp has waited for a global counter
};

class BlockTimes {
public:
    BlockTimes(const GpuFigures& gpu, Caches& caches) : gpu_(gpu), caches_(caches) {}

    void start(const Program& program, std::uint64_t blocks_in_wave);
    // An instruction's accesses come before its step.
    void add(const Access& access);
    void step(const Op& op, const Warp& running);
    TimedBlocks finish();

private:
    struct Result {
        float time = 0;
        std::uint32_t op = 0;
    };
    struct WarpState {
        std::vector<Result> results;    // by slot
        double next = 0;                // before which nothing starts
        double latest = 0;              // start of any instruction
        std::array<double, 2> stores{}; // the last to global memory, and to shared
        std::deque<Result> groups{{}};  // of copies; the last is open
        std::uint32_t sectors = 0;
        const Op* barrier = nullptr; // that it waits at
        unsigned barriers = 0;
        unsigned tickets = 0;
    };
    struct BlockState {
        std::uint64_t rank = 0;
        std::uint32_t number = 0;
        std::vector<WarpState> warps;
        Demand phase; // since the last barrier
        double phase_start = 0;
        double arrival = 0; // the latest at the next barrier
        unsigned barriers = 0;
        Result first_copy;
    };

    BlockState& state_of(const Block& block);
    void end_block(BlockState& block);
    void end_phase(BlockState& block, double arrival);
    void pass_barrier(BlockState& block, WarpState& warp);
    double start_of(const Effort& effort, const WarpState& warp, std::uint32_t& cause) const;
    double use_unit(const Effort& effort, Demand& demand);
    void stall(WarpState& warp, double until, std::uint32_t cause);
    void follow_order(const Op& op, BlockState& block, WarpState& warp, Result start, Result end);

    const GpuFigures& gpu_;
    Caches& caches_;
    const Program* program_ = nullptr;
    std::uint64_t blocks_in_wave_ = 1;
    std::uint32_t block_number_ = 0;
    std::uint32_t first_number_ = 0;
    std::map<const Block*, BlockState> blocks_;
    std::pair<const Block*, BlockState*> last_{};
    TimedBlocks timed_;
    // Of the instruction that runs.
    Demand accesses_;
    double latency_ = 0;
    bool is_in_shared_ = false;
};

} // namespace gpulab::emulator
