#include "block.h"

#include "grid.h"
#include "settings.h"

namespace gpulab::emulator {
namespace {

constexpr unsigned polling_rounds_per_turn = 2;

const Memory no_memory{};

BarrierKind kind_of(const Op& op) {
    return std::bit_cast<BarrierKind>(op.mode);
}

void release(Path& path, unsigned votes, unsigned threads) {
    using enum BarrierKind::Vote;
    const Op& op = *path.at++;
    path.state = Path::State::ready;
    if (const BarrierKind::Vote vote = kind_of(op).vote; vote == count) {
        hardware::for_each_lane(
            path.lanes, [&](int lane) { path.values<std::uint32_t>(op.slots[0])[lane] = votes; });
    } else if (vote != none) {
        Lanes& result = *path.values<Lanes>(op.slots[0]);
        result = (vote == all ? votes == threads : votes != 0) ? result | path.lanes
                                                               : result & ~path.lanes;
    }
}

} // namespace

Block::Block(Grid& grid, Cluster& cluster, unsigned rank_in_cluster)
    : grid_(grid), cluster_(cluster), rank_in_cluster_(rank_in_cluster), launch_(grid.launch()),
      op_counts_(grid.op_counts()) {
    for (unsigned i = 0; i < hardware::warps_for(launch_.shape.threads.volume()); ++i) {
        order_.push_back(&warps_.emplace_back(*this, i));
    }
}

void Block::use(const Program& program) {
    program_ = &program;
    const std::uint64_t dynamic = launch_.shape.shared_bytes;
    shared_.resize((program.dynamic_shared_offset + dynamic) / sizeof(SharedRow) + 1);
    shared_memories_.clear();
    for (const auto& [name, offset, bytes] : program.shared) {
        shared_memories_.push_back(
            {{shared_base() + offset, bytes}, Memory::Kind::shared, name, false, this});
    }
    shared_memories_.push_back({{shared_base() + program.dynamic_shared_offset, dynamic},
                                Memory::Kind::shared,
                                "dynamic shared memory",
                                false,
                                this});
    recent_.fill(&no_memory);
}

void Block::start(std::uint64_t rank, bool is_checked) {
    rank_ = rank;
    index_ = launch_.shape.blocks.index_of(rank);
    is_checked_ = is_checked;
    if (const Program& wanted = is_checked ? *launch_.kernel->checked : *launch_.kernel->optimised;
        program_ != &wanted) {
        use(wanted);
    }
    for (const Memory& memory : shared_memories_) {
        std::fill_n(memory.data(), memory.size, poison);
    }
    live_ = launch_.shape.threads.volume();
    clock_ = 0;
    last_errors.clear();
    for (Warp& warp : warps_) {
        warp.start(*program_);
    }
    if (grid_.seed() != 0) {
        random_.seed(grid_.seed() + rank);
        shuffle_order();
    }
    if (is_checked) {
        notify(BlockStarts{*this});
    }
}

void Block::shuffle_order() {
    // Not std::shuffle, whose order differs between standard libraries.
    for (std::size_t left = order_.size(); left > 1; --left) {
        std::swap(order_[left - 1], order_[random_() % left]);
    }
    for (Warp& warp : warps_) {
        const Lanes some = random_();
        warp.first_to_run = program_->keeps_lanes_together ? all_lanes : some << 16 ^ random_();
    }
}

Block::Stop Block::run() {
    activity = {};
    if (is_checked_) {
        notify(BlockResumes{*this});
    }
    for (unsigned polling_rounds = 0; live_ != 0;) {
        bool has_run = false;
        bool is_polling = false;
        for (Warp* warp : order_) {
            const Warp::Turn turn = warp->run();
            has_run = has_run || turn != Warp::Turn::none;
            is_polling = is_polling || turn == Warp::Turn::polled;
            activity.has_worked |= turn == Warp::Turn::ran;
        }
        for (unsigned left = barriers_in_use_; left != 0; left &= left - 1) {
            const unsigned number = std::countr_zero(left);
            if (!is_complete(barriers_[number])) {
                continue;
            }
            if (kind_of(*barriers_[number].op).is_grid) {
                check_grid_barrier();
                report_steps();
                return Stop::at_grid_barrier;
            }
            open(number);
            has_run = true;
        }
        if (!has_run) {
            throw explain_deadlock();
        }
        if (is_polling && ++polling_rounds == polling_rounds_per_turn) {
            report_steps();
            return Stop::polling;
        }
    }
    // A warp may arrive at a barrier that nobody waits for.
    hardware::for_each_lane(std::exchange(barriers_in_use_, 0),
                            [&](int number) { barriers_[number] = {}; });
    for (std::size_t i = 0; op_counts_ != nullptr && i < warps_.size(); ++i) {
        grid_.note_accesses(std::exchange(warps_[i].whole_accesses, 0) +
                            std::ranges::max(std::exchange(warps_[i].accesses, {})));
    }
    report_steps();
    stop_checking();
    return Stop::ended;
}

std::string Block::blame(unsigned thread) const {
    blamed = {this, thread, coverage.moment};
    return thread_name(thread);
}

void Block::stop_checking() {
    follows_values = false;
    if (std::exchange(is_checked_, false)) {
        notify(BlockEnds{*this, has_ended()});
    }
}

void Block::report_steps() {
    clock_ += new_steps_;
    grid_.add_steps(*this, std::exchange(new_steps_, 0));
}

std::uint64_t Block::read_clock() {
    constexpr std::uint64_t gain_per_look = 1000;
    activity.has_read_clock = true;
    return grid_.start_time() + (clock_ += gain_per_look) + new_steps_;
}

void Block::arrive(Warp& warp, const Op& op, unsigned number, unsigned threads, Lanes votes) {
    Barrier& barrier = barriers_[number];
    if (barrier.op == nullptr) {
        barrier.op = &op;
        barrier.first_thread = warp.first_thread();
        barrier.expected = threads;
        barriers_in_use_ |= 1U << number;
    } else if (&op != barrier.op) {
        // Warps with different jobs meet at different lines, and say so by a number or a count.
        const bool needs_same_line = kind_of(op).is_aligned && kind_of(*barrier.op).is_aligned &&
                                     number == 0 && threads == 0;
        if (kind_of(op).is_grid != kind_of(*barrier.op).is_grid ||
            (needs_same_line && op.site->place != barrier.op->site->place)) {
            throw explain_split_barrier(barrier, warp, op);
        }
    }
    barrier.lanes[warp.index] |= warp.lanes;
    barrier.arrived += std::popcount(warp.lanes);
    barrier.votes += std::popcount(votes & warp.lanes);
    if (kind_of(op).waits) {
        warp.wait(op, Path::State::at_barrier, number);
    }
    if (threads == 0) {
        return;
    }
    if (is_checked_) {
        notify(PartialBarrier{number, warp.index, false});
    }
    // Later warps must not be counted for the same round.
    if (is_complete(barrier)) {
        open(number);
    }
}

// With a count, a warp stands for 32 threads however many it has.
bool Block::is_complete(const Barrier& barrier) const {
    if (barrier.expected == 0) {
        return barrier.arrived >= live_;
    }
    const auto whole = std::ranges::count_if(warps_, [&](const Warp& warp) {
        return barrier.lanes[warp.index] != 0 && (warp.live & ~barrier.lanes[warp.index]) == 0;
    });
    return whole * hardware::warp_size >= barrier.expected;
}

void Block::pass_grid_barrier() {
    if (is_checked_) {
        notify(BlockResumes{*this});
    }
    open(0);
}

void Block::open(unsigned number) {
    Barrier& barrier = barriers_[number];
    if (is_checked_ && barrier.expected == 0) {
        notify(BlockBarrier{});
        warn_of_ended_threads(barrier);
    }
    for (Warp* const each : order_) {
        Warp& warp = *each;
        barrier.lanes[warp.index] = 0;
        for (Path& path : warp.paths) {
            if (path.state != Path::State::at_barrier || path.barrier != number) {
                continue;
            }
            release(path, barrier.votes, barrier.arrived);
            if (is_checked_ && barrier.expected != 0) {
                notify(PartialBarrier{number, warp.index, true});
            }
        }
    }
    if (grid_.seed() != 0 && barrier.expected == 0) {
        shuffle_order();
    }
    barrier.op = nullptr;
    barrier.arrived = barrier.votes = 0;
    barriers_in_use_ &= ~(1U << number);
}

const Memory* Block::memory_at(std::uintptr_t address, bool is_shared) {
    if (is_shared) {
        const Memory& nearest = nearest_shared(address);
        return nearest.holds(address) ? &nearest : nullptr;
    }
    if (const auto known = global_memories_.upper_bound(address);
        known != global_memories_.end() && known->second.holds(address)) {
        return &known->second;
    }
    std::optional<Memory> found = launch_.arguments.bits().holds(address)
                                      ? Memory{launch_.arguments.bits()}
                                      : find_memory(address);
    return found ? &global_memories_.insert_or_assign(found->end(), std::move(*found)).first->second
                 : nullptr;
}

// An index is more often too large than negative.
const Memory& Block::nearest_shared(std::uintptr_t address) const {
    return *std::ranges::min_element(shared_memories_, {}, [&](const Memory& memory) {
        const auto offset = static_cast<std::intptr_t>(address - memory.start);
        const bool is_unused = memory.size == 0 && !program_->uses_dynamic_shared;
        return is_unused               ? ~0UL
               : offset < 0            ? 4 * (0 - address + memory.start)
               : memory.holds(address) ? 0
                                       : address - memory.end() + 1;
    });
}

void Block::forget_global_memory() {
    recent_.fill(&no_memory);
    std::erase_if(global_memories_,
                  [](const auto& entry) { return entry.second.kind != Memory::Kind::unseen; });
}

std::uintptr_t Block::scratch(std::size_t key, std::size_t bytes) {
    std::vector<RegisterLine>& lines = scratch_[key];
    if (lines.empty()) {
        lines.resize(bytes / sizeof(RegisterLine) + 1);
        const Region region(lines.data(), bytes);
        global_memories_[region.end()] = {region};
    }
    return reinterpret_cast<std::uintptr_t>(lines.data());
}

} // namespace gpulab::emulator
