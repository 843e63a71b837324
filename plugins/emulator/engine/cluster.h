// Blocks that run together, and can use each other's shared memory. Unless a launch asks for more,
// a cluster has one block.
#pragma once

#include "block.h"

namespace gpulab::emulator {

class Cluster {
public:
    explicit Cluster(Grid& grid);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;

    void start(std::uint64_t rank, bool is_checked);
    // Until it ends, or waits for something outside it.
    Block::Stop run();
    void stop_checking();
    void pass_grid_barrier();

    unsigned size() const { return stops_.size(); }
    Block& block(unsigned rank) { return blocks_[rank]; }
    const Extent& index() const { return index_; }
    unsigned checked_blocks() const;
    // Of all its blocks, in their last turn.
    const Block::Activity& activity() const { return activity_; }

    // Its barrier, for the warp's running lanes.
    std::uintptr_t barrier() const { return reinterpret_cast<std::uintptr_t>(this); }
    void arrive(const Op& op, Warp& warp);
    bool lets_pass(const Op& op, const Warp& warp);

private:
    void end_phase_if_complete(bool is_checked);
    // In explain.cpp:
    Fault explain_endless_wait() const;

    const Grid& grid_;
    Extent index_{};
    std::deque<Block> blocks_;
    std::vector<Block::Stop> stops_;
    Block::Activity activity_;
};

} // namespace gpulab::emulator
