#include "cluster.h"

#include "grid.h"

namespace gpulab::emulator {
namespace {

// Enough for a wait with a time limit of some milliseconds to give up.
constexpr unsigned most_idle_rounds = 10'000;

} // namespace

Cluster::Cluster(Grid& grid) : grid_(grid), stops_(grid.launch().shape.cluster.volume()) {
    for (unsigned rank = 0; rank < size(); ++rank) {
        blocks_.emplace_back(grid, *this, rank);
    }
}

void Cluster::start(std::uint64_t rank, bool is_checked) {
    const Shape& shape = grid_.launch().shape;
    index_ = shape.clusters().index_of(rank);
    for (Block& block : blocks_) {
        const Extent inner = shape.cluster.index_of(block.rank_in_cluster());
        const std::uint64_t x = index_.x * shape.cluster.x + inner.x,
                            y = index_.y * shape.cluster.y + inner.y,
                            z = index_.z * shape.cluster.z + inner.z;
        block.start(x + shape.blocks.x * (y + shape.blocks.y * z), is_checked);
    }
    std::ranges::fill(stops_, Block::Stop::polling);
    if (is_checked) {
        notify(PhasesStart{barrier()});
    }
}

// Only its own threads can end a phase, so it keeps its turn while they wait for nothing else.
Block::Stop Cluster::run() {
    using enum Block::Stop;
    for (unsigned idle_rounds = 0; idle_rounds < most_idle_rounds;) {
        activity_ = {};
        bool waits_for_others = false;
        for (unsigned i = 0; i < size(); ++i) {
            const unsigned rank = (i + grid_.seed()) % size();
            if (stops_[rank] != polling) {
                continue;
            }
            stops_[rank] = blocks_[rank].run();
            const Block::Activity& own = blocks_[rank].activity;
            activity_.has_made_progress |= own.has_made_progress;
            activity_.has_worked |= own.has_worked;
            activity_.has_read_clock |= own.has_read_clock;
            activity_.host_poll = own.host_poll != nullptr ? own.host_poll : activity_.host_poll;
            waits_for_others |=
                stops_[rank] == polling && (own.has_polled_memory || own.failed_wait.op == nullptr);
        }
        if (waits_for_others) {
            return polling;
        }
        if (std::ranges::count(stops_, polling) == 0) {
            return std::ranges::max(stops_);
        }
        idle_rounds = activity_.has_made_progress || activity_.has_worked ? 0 : idle_rounds + 1;
    }
    throw explain_endless_wait();
}

void Cluster::stop_checking() {
    std::ranges::for_each(blocks_, &Block::stop_checking);
}

void Cluster::pass_grid_barrier() {
    for (unsigned rank = 0; rank < size(); ++rank) {
        if (stops_[rank] == Block::Stop::at_grid_barrier) {
            stops_[rank] = Block::Stop::polling;
            blocks_[rank].pass_grid_barrier();
        }
    }
}

unsigned Cluster::checked_blocks() const {
    return std::ranges::count_if(blocks_, &Block::is_checked);
}

void Cluster::arrive(const Op& op, Warp& warp) {
    warp.at_cluster_barrier |= warp.lanes;
    warp.block.activity.has_made_progress = true;
    if (warp.block.is_checked()) {
        notify(Arrival{op, warp, warp.lanes, barrier(), AsyncKind::none});
    }
    end_phase_if_complete(warp.block.is_checked());
}

// Nobody waits for a thread that has ended.
void Cluster::end_phase_if_complete(bool is_checked) {
    for (Block& block : blocks_) {
        for (const Warp& warp : block.warps()) {
            if ((warp.live & ~warp.at_cluster_barrier) != 0) {
                return;
            }
        }
    }
    for (Block& block : blocks_) {
        for (Warp& warp : block.warps()) {
            warp.at_cluster_barrier = 0;
        }
    }
    if (is_checked) {
        notify(PhaseEnds{barrier()});
    }
}

bool Cluster::lets_pass(const Op& op, const Warp& warp) {
    end_phase_if_complete(warp.block.is_checked());
    if ((warp.at_cluster_barrier & warp.lanes) != 0) {
        warp.block.activity.failed_wait = {&op, warp.first_thread()};
        return false;
    }
    if (warp.block.is_checked()) {
        notify(PhasePassed{op, warp, warp.lanes, barrier()});
    }
    return true;
}

} // namespace gpulab::emulator
