// 32 threads that run one instruction together.
//
// Lanes that branch apart become separate paths. The path that is furthest behind in the code runs,
// until it reaches another and joins it.
#pragma once

#include "program.h"
#include "region.h"

#include <boost/align/aligned_allocator.hpp>
#include <boost/container/static_vector.hpp>

#include <memory>
#include <optional>
#include <span>

namespace gpulab::emulator {

class Block;

// A running call of a function.
struct Frame {
    const Function* function;
    std::vector<RegisterLine> registers;
    std::uint32_t stack = 0; // where its part of each thread's stack starts
    unsigned depth = 0;
    Frame* caller = nullptr;
    const Op* call = nullptr;
    Lanes lanes = 0;                          // that have not returned
    std::optional<std::uint32_t> variables{}; // with -G, where their block is on the stack

    std::byte* register_bytes() { return reinterpret_cast<std::byte*>(registers.data()); }
    std::uint32_t stack_end() const { return stack + function->stack_bytes; }
};

struct Path {
    enum class State : std::uint8_t {
        ready,
        polling,    // it seems to wait for another thread, so the others run first
        at_barrier, // `at` is then the instruction that it waits in
        at_meeting, // the same, in a shuffle, a vote or the like
        gathering   // the same, in one that the whole warp runs together
    };

    const Op* at;
    Frame* frame;
    Lanes lanes;
    State state = State::ready;
    std::uint8_t barrier = 0; // its number

    template <class T>
    T* values(Slot slot) const {
        return reinterpret_cast<T*>(frame->register_bytes() + slot);
    }
};

class Warp {
public:
    enum class Turn {
        none, // no lane could run
        ran,
        polled // some seem to wait for another thread
    };

    static constexpr std::uint32_t most_stack_bytes = 256 << 10;

    Warp(Block& owner, unsigned number);

    void start(const Program& program);
    // Until all lanes wait, or have had a long turn.
    Turn run();

    // For the handlers of instructions:
    template <class T>
    T* values(Slot slot) const {
        return reinterpret_cast<T*>(registers + slot);
    }
    Lanes& predicate(Slot slot) const { return *values<Lanes>(slot); }
    unsigned thread(unsigned lane) const { return index * hardware::warp_size + lane; }
    unsigned first_thread() const { return thread(std::countr_zero(lanes)); }
    std::string thread_name(unsigned lane) const;
    std::string first_thread_name() const { return thread_name(std::countr_zero(lanes)); }
    // For an instruction of a library's function, the program's call of that.
    Place place_of(const Op& op) const;

    // Some of the running lanes go on elsewhere, further on in the code.
    void part(Lanes leaving, const Op* at);
    const Op* go_back(const Op* to) { return --fuel_ > 0 ? to : end_turn(to); }
    // The running lanes look at something that another thread may change.
    void poll() {
        ++polls_;
        fuel_ -= 32;
    }
    void wait(const Op& op, Path::State state, std::uint8_t barrier = 0) {
        paths.push_back({&op, frame, lanes, state, barrier});
    }
    // They have asked in vain for the end of a phase, so their turn ends with this round of their
    // loop.
    void give_way();
    // Lets the others run, and then tries the instruction again.
    const Op* retry(const Op& op);
    // Goes on with all lanes, once they have all come here.
    const Op* gather(const Op& op);
    // Call it after an event that may have made the block follow its values.
    void notice_following();
    const Op* call(const Op& op, const Function& callee, Lanes callers);
    const Op* leave_function();
    const Op* end_threads();

    // A thread's stack. The lanes' words lie side by side, so that an access by all is one copy.
    std::byte* stack_byte(std::uint32_t offset, unsigned lane) {
        return &stack_[std::size_t{offset / 4} * 128 + std::size_t{lane} * 4 + offset % 4];
    }
    std::byte stack_value(std::uint32_t offset, unsigned lane) const {
        return *const_cast<Warp*>(this)->stack_byte(offset, lane);
    }
    const std::uint32_t* stack_words(std::uint32_t offset) const {
        return reinterpret_cast<const std::uint32_t*>(
            const_cast<Warp*>(this)->stack_byte(offset, 0));
    }
    Region stack_region() const { return {std::uintptr_t{0}, stack_.size() / hardware::warp_size}; }
    const Frame& root() const { return root_; }
    void read_stack(unsigned lane, std::uint32_t offset, std::span<std::byte> bytes) const;
    void write_stack(unsigned lane, std::uint32_t offset, std::span<const std::byte> bytes);

    // Of the path that runs:
    std::byte* registers = nullptr;
    Lanes lanes = 0;
    Frame* frame = nullptr;

    Block& block;
    const unsigned index;
    const Lanes all;
    Lanes live = 0;
    Lanes carries = 0; // of add.cc and the like
    Lanes at_cluster_barrier = 0;
    int issuer = -1; // see Access
    // Each has a lane, but for a moment a meeting leaves some that are empty.
    boost::container::static_vector<Path, 2 * std::size_t{hardware::warp_size}> paths;
    // In a seeded order these run until they wait, and only then the others.
    Lanes first_to_run = all_lanes;
    // What the program last got from __activemask(), if not all lanes.
    Lanes active = 0;
    Place active_at;
    std::array<std::array<std::uint32_t, hardware::warp_size>, 3> thread_index{};
    // If they are counted: those of all lanes together, and the others by lane.
    std::uint64_t whole_accesses = 0;
    std::array<std::uint64_t, hardware::warp_size> accesses{};

private:
    const Op* take_path();
    const Op* take_one_of_paths();
    enum class Extra { none, counts, times, flows };
    template <Extra extra>
    const Op* run_path(const Op* op);
    const Op* end_turn(const Op* to);
    void make_room(const Frame& callee, const Op& op);
    void copy_on_stack(Lanes some, std::uint32_t to, std::uint32_t from, std::uint32_t bytes);

    const Op* stop_ = nullptr; // where another path waits to be joined
    int fuel_ = 0;
    unsigned polls_ = 0;
    bool is_turn_over_ = false;
    bool has_polled_ = false;
    Frame root_{};
    std::vector<std::unique_ptr<Frame>> frames_;
    std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, sizeof(RegisterLine)>>
        stack_;
};

} // namespace gpulab::emulator
