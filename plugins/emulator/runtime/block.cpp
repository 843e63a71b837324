#include "block.h"

#include "events.h"
#include "settings.h"
#include "signals.h"

#include <fmt/format.h>

#pragma GCC visibility push(default)
extern "C" {
alignas(16) __thread gpulab_emulator_thread gpulab_emulator_thread_index;
__thread gpulab_emulator_thread_list gpulab_emulator_next_threads;
__thread gpulab::emulator::Extent gpulab_emulator_block_index;
__thread gpulab::emulator::Extent gpulab_emulator_block_size;
__thread gpulab::emulator::Extent gpulab_emulator_grid_size;
[[gnu::tls_model("global-dynamic")]] extern __thread std::byte gpulab_emulator_shared_memory[];
}
#pragma GCC visibility pop

namespace gpulab::emulator {
namespace {

using hardware::warp_size;

constexpr unsigned steps_per_turn = 64; // for each lane
constexpr unsigned polls_per_yield = 64;
constexpr unsigned steps_per_polling_yield = 16;

std::span<std::byte> margin_after(Region shared) {
    return {shared.data() + shared.size, shared_margin};
}

} // namespace

std::optional<Region> index_variable_at(std::uintptr_t address) {
    for (const void* variable : std::initializer_list<const void*>{
             &gpulab_emulator_thread_index, &gpulab_emulator_block_index,
             &gpulab_emulator_block_size, &gpulab_emulator_grid_size}) {
        if (const Region place(variable, sizeof(Extent)); place.holds(address)) {
            return place;
        }
    }
    return std::nullopt;
}

Block::Block(Grid& grid)
    : grid_(grid), launch_(grid.launch()), indices_(launch_.shape.threads.volume()),
      threads_(indices_.size()), calls_(indices_.size()),
      warps_(hardware::warps_for(indices_.size())),
      dynamic_shared_(gpulab_emulator_shared_memory, launch_.shape.shared_bytes),
      is_counted_(settings.is_counting && launch_.kernel->can_be_counted),
      is_seeded_(grid.seed() != 0) {
    const Extent size = launch_.shape.threads;
    gpulab_emulator_thread index = {};
    for (Thread& thread : threads_) {
        indices_[index.rank] = thread.index = index;
        ++index.rank;
        if (++index.x == size.x) {
            index.x = 0;
            index.y = index.y + 1 == size.y ? 0 : index.y + 1;
            index.z += index.y == 0 ? 1 : 0;
        }
    }
    for (std::size_t first = 0; Warp & warp : warps_) {
        const std::size_t lanes = std::min<std::size_t>(threads_.size() - first, warp_size);
        warp.threads = std::span(threads_).subspan(first, lanes);
        warp.calls = std::span(calls_).subspan(first, lanes);
        round_.push_back(&warp);
        first += lanes;
    }
    std::ranges::fill(margin_after(dynamic_shared_), junk);
    gpulab_emulator_block_size = size;
    gpulab_emulator_grid_size = launch_.shape.blocks;
    provide_signal_stack();
    if (is_counted_) {
        notify(CountingStarts{*this});
    }
}

Block::~Block() {
    if (!is_junk(margin_after(dynamic_shared_))) {
        grid_.fail(
            {error("out_of_bounds",
                   fmt::format("a kernel wrote past the end of its {} bytes of dynamic shared "
                               "memory",
                               dynamic_shared_.size),
                   {launch_.place},
                   "Give the size in bytes as the third value between <<< and >>>."),
             cudaErrorIllegalAddress, Harm::crash});
    }
    Fiber::give_back(fibers_);
    if (is_counted_) {
        notify(CountingEnds{});
    }
}

void Block::run(std::uint64_t rank, bool watched) {
    rank_ = rank;
    is_watched_ = watched;
    const Kernel& kernel = *launch_.kernel;
    run_threads_ = watched || is_counted_ || !kernel.run_unwatched ? kernel.code.run_threads
                                                                   : kernel.run_unwatched;
    gpulab_emulator_block_index = launch_.shape.blocks.index_of(rank);
    if (watched) {
        notify(BlockStarts{*this});
    }
    std::fill_n(dynamic_shared_.data(), dynamic_shared_.size, junk);
    is_in_loop_ = true;
    enter(threads_[0]);
    gpulab_emulator_next_threads = {indices_.data() + 1, indices_.data() + indices_.size()};
    fiber_ = new_fiber();
    if (fiber_ == nullptr) {
        return;
    }
    if (is_seeded_) {
        leave_loop();
        current_->fiber = nullptr;
        warps_[0].ready = warps_[0].live;
        pass_ = 0;
        random_.seed(grid_.seed() + rank);
        start_round();
        enter(next_thread());
    }
    running_ = this;
    running_code = watched ? Running::watched_kernel : Running::unwatched_kernel;
    home_.switch_to(*fiber_);
    running_code = Running::host;
    running_ = nullptr;
    if (crash_.signal != 0) {
        grid_.fail(explain_crash());
    }
    if (is_watched_) {
        notify(BlockEnds{});
    }
}

// All threads before the running one have ended, and none after it has started.
void Block::leave_loop() {
    is_in_loop_ = false;
    gpulab_emulator_next_threads = {};
    const unsigned rank = thread();
    current_ = &threads_[rank];
    current_->fiber = fiber_;
    live_ = threads_.size() - rank;
    turn_ = rank / warp_size;
    for (std::size_t i = 0; i < warps_.size(); ++i) {
        warps_[i].live = warps_[i].ready = i < turn_ ? 0 : warps_[i].all();
        warps_[i].active = 0;
        round_[i] = &warps_[i];
    }
    warp_ = &warps_[turn_];
    warp_->live &= ~0U << lane();
    warp_->ready = 0;
    pass_ = warp_->live & ~(1U << lane());
    steps_ = 0;
}

void Block::fiber_main() {
    Block& block = *running_;
    Fiber& self = *block.fiber_;
    do {
        block.current_->fiber = block.is_in_loop_ ? nullptr : &self;
        block.run_threads_(block.launch_.arguments.addresses());
        if (!block.is_in_loop_) {
            block.end_thread();
        }
        if (block.is_in_loop_ || block.live_ == 0) {
            block.idle_fibers_.push_back(&self);
            self.exit_to(block.home_);
        }
        block.enter(block.next_thread());
    } while (block.current_->fiber == nullptr);
    block.idle_fibers_.push_back(&self);
    block.fiber_ = block.current_->fiber;
    self.exit_to(*block.fiber_, block.current_->result);
}

inline void Block::end_thread() {
    current_->fiber = nullptr;
    warp_->live &= ~(1U << lane());
    --live_;
    // Nobody waits for a thread that has ended.
    if (warp_->waiting != 0) {
        retry_collectives();
    }
    if (barrier_.arrived != 0 && barrier_.arrived == live_) {
        open_barrier();
    }
}

inline Fiber* Block::new_fiber() {
    if (idle_fibers_.empty()) [[unlikely]] {
        Fiber* fiber = Fiber::borrow();
        if (fiber == nullptr) {
            grid_.fail({error("machine", "the emulator cannot map another stack", {},
                              "Raise `ulimit -v` or vm.max_map_count."),
                        cudaErrorLaunchOutOfResources, Harm::machine});
            return nullptr;
        }
        fibers_.push_back(fiber);
        idle_fibers_.push_back(fiber);
    }
    Fiber* fiber = idle_fibers_.back();
    idle_fibers_.pop_back();
    fiber->prepare(fiber_main);
    return fiber;
}

std::uint64_t Block::suspend_for_any() {
    Thread& next = next_thread();
    if (&next == current_) {
        return next.result;
    }
    Fiber* target = next.fiber != nullptr ? next.fiber : new_fiber();
    if (target == nullptr) {
        abandon();
    }
    enter(next);
    return std::exchange(fiber_, target)->switch_to(*target, next.result);
}

void Block::abandon() {
    fiber_->exit_to(home_);
}

void Block::stop(Fault fault) {
    grid_.fail(std::move(fault));
    abandon();
}

void Block::crash(Crash crash) {
    crash_ = crash;
    abandon();
}

inline Thread& Block::next_thread() {
    if (pass_ == 0) {
        start_pass();
    }
    const int from = is_seeded_ ? static_cast<int>(random_() % warp_size) : 0;
    const unsigned lane = (from + std::countr_zero(std::rotr(pass_, from))) % warp_size;
    pass_ &= ~(1U << lane);
    return warp_->threads[lane];
}

void Block::start_round() {
    // Not std::shuffle, whose order differs between standard libraries.
    for (std::size_t left = round_.size(); is_seeded_ && left > 1; --left) {
        std::swap(round_[left - 1], round_[random_() % left]);
    }
    turn_ = 0;
    warp_ = round_[0];
    steps_ = 0;
}

void Block::start_pass() {
    while (warp_->ready == 0 ||
           (steps_ != 0 && steps_ >= steps_per_turn * std::popcount(warp_->ready))) {
        if (warp_->asking != 0) {
            answer_active_mask();
            continue;
        }
        if (++turn_ < round_.size()) {
            warp_ = round_[turn_];
            steps_ = 0;
            continue;
        }
        // Whoever is still ready has been spinning, perhaps on what another block must do.
        if (std::ranges::none_of(warps_, &Warp::ready)) {
            stop(explain_deadlock());
        }
        let_other_blocks_run();
        start_round();
    }
    pass_ = std::exchange(warp_->ready, 0);
}

void Block::let_other_blocks_run() {
    spun_ = 0;
    grid_.let_others_run();
    resume();
}

void Block::resume() {
    if (grid_.failed()) {
        abandon();
    }
    count_steps(0);
    if (is_watched_) {
        notify(BlockResumes{*this});
    }
}

void Block::count_steps(std::uint64_t steps) {
    if (!is_watched_) {
        return;
    }
    if (!grid_.has_stopped_watching()) {
        coverage.steps += steps;
    }
    if (grid_.has_stopped_watching() || coverage.steps > coverage.last_step) {
        run_out_of_steps();
    }
}

void Block::run_out_of_steps() {
    if (coverage.steps > settings.step_limit) {
        stop(
            {error("step_limit",
                   fmt::format("the kernel '{}' was still running after {} loads, stores and waits",
                               launch_.kernel->code.name, settings.step_limit),
                   {launch_.place},
                   "Look for an endless loop, or for far more work than is needed."),
             cudaErrorLaunchFailure, Harm::timeout});
    }
    notify(BlockEnds{});
    is_watched_ = false;
    running_code = Running::unwatched_kernel;
    if (launch_.kernel->run_unwatched != nullptr && !is_counted_) {
        run_threads_ = launch_.kernel->run_unwatched;
        if (is_in_loop_) { // so that the next thread starts in the other copy
            leave_loop();
        }
    }
    grid_.stop_watching();
}

void Block::poll() {
    if (++polls_ % polls_per_yield == 0) {
        yield(steps_per_polling_yield);
    }
}

void Block::yield(unsigned steps) {
    if (is_in_loop_) {
        leave_loop();
    }
    count_steps(1);
    steps_ += steps;
    spun_ += steps;
    warp_->ready |= 1U << lane();
    suspend();
}

std::uint64_t Block::first_or_last_at_barrier(int kind, bool vote, const char* file, int line) {
    if (is_in_loop_) {
        leave_loop();
    }
    const bool whole_grid = kind == GPULAB_EMULATOR_GRID_SYNC;
    if (whole_grid && !launch_.shape.is_cooperative) {
        stop(explain_ordinary_launch({file, line}));
    }
    if (barrier_.arrived == 0) {
        barrier_ = {kind, {file, line}, thread()};
    }
    const bool needs_same_line = kind == GPULAB_EMULATOR_SYNCTHREADS && barrier_.kind == kind;
    if (whole_grid != (barrier_.kind == GPULAB_EMULATOR_GRID_SYNC) ||
        (needs_same_line && Place(file, line) != barrier_.place)) {
        stop(explain_split_barrier(kind, {file, line}));
    }
    barrier_.votes += vote ? 1 : 0;
    current_->result = 0;
    if (++barrier_.arrived == live_) {
        open_barrier();
    }
    return suspend();
}

void Block::open_barrier() {
    count_steps(live_);
    if (barrier_.kind == GPULAB_EMULATOR_GRID_SYNC) {
        // On a GPU, a block's first thread signs in for all of it.
        if (threads_[0].fiber == nullptr) {
            grid_.fail(explain_ended_leader());
        }
        grid_.wait_at_barrier(rank_, barrier_.place);
        resume();
    } else if (spun_ > steps_per_turn * warp_size) {
        // A loop that waits for another block may hold a barrier, and then no round ever ends.
        let_other_blocks_run();
    }
    if (is_watched_) {
        notify(BlockBarrier{});
        warn_of_ended_threads();
    }
    for (Warp& warp : warps_) {
        warp.ready = warp.live;
    }
    if (barrier_.votes != 0) {
        for (Thread& waiter : threads_) {
            waiter.result = barrier_.votes;
        }
    }
    barrier_.arrived = 0;
    start_round();
}

std::string Block::thread_name(unsigned rank) const {
    return launch_.thread_name(rank_, rank);
}

} // namespace gpulab::emulator
