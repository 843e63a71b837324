// Runs the threads of a block, one at a time, on the calling operating-system thread.
//
// The kernel's own loop runs one thread after another on a single fiber, until a thread has to
// wait. From then on each waiting thread keeps a fiber. The ready lanes of one warp run in passes,
// once each, and the warp goes as far as it can before the next gets a turn: lanes stay in step and
// warps do not, as on a GPU.
#pragma once

#include "fiber.h"
#include "grid.h"
#include "hardware.h"
#include "memory.h"

#include <random>
#include <span>

extern "C" {
[[gnu::visibility("default")]] extern __thread gpulab_emulator_thread gpulab_emulator_thread_index;
[[gnu::visibility(
    "default")]] extern __thread gpulab_emulator_thread_list gpulab_emulator_next_threads;
}

namespace gpulab::emulator {

// Which of the calling thread's threadIdx, blockIdx, blockDim and gridDim holds the address.
std::optional<Region> index_variable_at(std::uintptr_t address);

// What the calling thread runs.
enum class Running { host, watched_kernel, unwatched_kernel };
inline constinit thread_local Running running_code = Running::host;

struct Thread {
    gpulab_emulator_thread index;
    Fiber* fiber = nullptr;   // null before it starts and after it ends
    std::uint64_t result = 0; // of what it waits for
};

// A lane's last shuffle, vote or the like.
struct Collective {
    int operation = 0;
    unsigned mask = 0;
    unsigned source = 0;
    std::uint64_t value = 0;
    Place place;
};

struct Warp {
    std::span<Thread> threads;
    std::span<Collective> calls;
    // Sets of lanes:
    unsigned live = 0;
    unsigned ready = 0;
    unsigned waiting = 0; // in a shuffle, a vote or the like
    unsigned asking = 0;  // in __activemask()
    unsigned active = 0;  // what the program last got from __activemask(), if not all lanes
    Place active_at;

    unsigned all() const { return ~0U >> (hardware::warp_size - threads.size()); }
};

// A signal that a thread caused.
struct Crash {
    int signal = 0;
    const void* address = nullptr;
    const void* code = nullptr;
};

class Block {
public:
    explicit Block(Grid& grid);
    ~Block();
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    // The block whose thread is calling; null in host code.
    static Block* running() { return running_; }
    static unsigned thread() { return gpulab_emulator_thread_index.rank; }

    void run(std::uint64_t rank, bool watched);

    const Launch& launch() const { return launch_; }
    std::uint64_t rank() const { return rank_; }
    bool is_watched() const { return is_watched_; }
    const Fiber& fiber() const { return *fiber_; }
    Region dynamic_shared() const { return dynamic_shared_; }
    std::string thread_name(unsigned rank = thread()) const;

    // For the running thread:
    std::uint64_t barrier(int kind, bool vote, const char* file, int line);
    std::uint64_t collective(int operation, unsigned mask, std::uint64_t value, unsigned source,
                             const char* file, int line);
    void poll();
    // Lets the other lanes take a step. Each step uses up some of the warp's turn.
    void yield(unsigned steps = 1);
    // Ends the launch if the case has used up its steps, and otherwise stops watching.
    void run_out_of_steps();
    // These leave the block for good. No destructor on any of its fibers runs, so make a fault in
    // a statement of its own, whose temporaries are then gone.
    [[noreturn]] void abandon();
    [[noreturn]] void stop(Fault fault);
    [[noreturn]] void crash(Crash crash);

private:
    [[noreturn]] static void fiber_main();
    void leave_loop();
    void enter(Thread& thread);
    void end_thread();
    std::uint64_t suspend();
    std::uint64_t suspend_for_any();
    Fiber* new_fiber();
    Thread& next_thread();
    void start_round();
    void start_pass();
    void let_other_blocks_run();
    void resume();
    std::uint64_t first_or_last_at_barrier(int kind, bool vote, const char* file, int line);
    void open_barrier();
    void count_steps(std::uint64_t steps);
    unsigned lane() const { return current_->index.rank % hardware::warp_size; }

    // In warp.cpp:
    void join_collective();
    void try_collective(unsigned lane);
    void retry_collectives();
    void answer_active_mask();

    // In explain.cpp:
    Fault explain_split_barrier(int kind, Place place) const;
    Fault explain_ordinary_launch(Place place) const;
    Fault explain_ended_leader() const;
    Fault explain_missing_caller(const Collective& call) const;
    Fault explain_deadlock() const;
    Fault explain_crash() const;
    void warn_of_ended_threads() const;
    void warn_of_absent_source(unsigned lane) const;
    void warn_of_active_mask(const Collective& call) const;

    static inline constinit thread_local Block* running_ = nullptr;

    Grid& grid_;
    const Launch& launch_;
    std::uint64_t rank_ = 0;
    bool is_watched_ = false;
    bool is_in_loop_ = false; // no thread has waited yet, and the state below is not kept up
    gpulab_emulator_threads run_threads_ = nullptr;
    std::vector<gpulab_emulator_thread> indices_;
    std::vector<Thread> threads_;
    std::vector<Collective> calls_;
    std::vector<Warp> warps_;
    Region dynamic_shared_;

    std::vector<Warp*> round_; // the order of the warps' turns
    std::size_t turn_ = 0;
    Warp* warp_ = nullptr;
    unsigned pass_ = 0; // lanes that have yet to run in this pass
    Thread* current_ = nullptr;
    unsigned steps_ = 0; // in this turn
    unsigned spun_ = 0;  // steps since other blocks last had a chance
    unsigned polls_ = 0;
    unsigned live_ = 0;
    const bool is_counted_;
    const bool is_seeded_;
    std::minstd_rand random_;

    struct Barrier {
        int kind = 0;
        Place place;
        unsigned first = 0;
        unsigned arrived = 0;
        unsigned votes = 0;
    } barrier_;
    Crash crash_;

    Fiber home_;
    Fiber* fiber_ = &home_;
    std::vector<Fiber*> fibers_;
    std::vector<Fiber*> idle_fibers_;
};

inline void Block::enter(Thread& thread) {
    current_ = &thread;
    gpulab_emulator_thread_index = thread.index;
}

// This and the two below end in the switch, which then goes straight to the next thread's kernel.
inline std::uint64_t Block::suspend() {
    if (pass_ == 0 || is_seeded_) {
        return suspend_for_any();
    }
    Thread& next = warp_->threads[std::countr_zero(pass_)];
    if (next.fiber == nullptr) {
        return suspend_for_any();
    }
    pass_ &= pass_ - 1;
    enter(next);
    // A fiber that has long been waiting has left the caches.
    constexpr std::ptrdiff_t ahead = 3;
    if (threads_.data() + threads_.size() - &next > ahead && (&next)[ahead].fiber != nullptr) {
        (&next)[ahead].fiber->prefetch();
    }
    return std::exchange(fiber_, next.fiber)->switch_to(*next.fiber, next.result);
}

inline std::uint64_t Block::barrier(int kind, bool vote, const char* file, int line) {
    if (barrier_.arrived == 0 || barrier_.arrived + 1 == live_ || kind != barrier_.kind ||
        line != barrier_.place.line || file != barrier_.place.file) {
        return first_or_last_at_barrier(kind, vote, file, line);
    }
    ++barrier_.arrived;
    barrier_.votes += vote ? 1 : 0;
    current_->result = 0;
    return suspend();
}

inline std::uint64_t Block::collective(int operation, unsigned mask, std::uint64_t value,
                                       unsigned source, const char* file, int line) {
    calls_[thread()] = {operation, mask, source % hardware::warp_size, value, {file, line}};
    join_collective();
    return suspend();
}

} // namespace gpulab::emulator
