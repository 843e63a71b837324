// The paths that a launch's threads have taken through its code, as a graph of steps.
//
// Lanes that have parted meet again if the one that is furthest behind always goes first. The graph
// says which that is, however the compiler has laid out the code.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <vector>

namespace gpulab::emulator {

enum class Action : std::uint8_t {
    compute, // a run of instructions with no branch
    call,
    leave,
    load,
    store,
    atomic,
    barrier,
    shuffle,
    vote, // or any other meeting of lanes
};

// It fits one word, so that two are quick to compare.
class Instruction {
public:
    static constexpr std::size_t most_bytes = 64;

    // A GPU makes an access of `bytes` in pieces of at most `piece`, which is a power of two.
    Instruction(const void* code, Action action, std::uint64_t bytes = 0, std::uint64_t piece = 1)
        : bits_(reinterpret_cast<std::uintptr_t>(code) << 16 | bytes << 9 | piece << 4 |
                static_cast<unsigned>(action)) {}

    const void* code() const { return std::bit_cast<const void*>(bits_ >> 16); }
    unsigned bytes() const { return bits_ >> 9 & 0x7f; }
    unsigned piece() const { return bits_ >> 4 & 0x1f; }
    Action action() const { return static_cast<Action>(bits_ & 0xf); }

    auto operator<=>(const Instruction&) const = default;

private:
    std::uint64_t bits_;
};

// An instruction, as one chain of calls reaches it.
struct Step {
    Instruction instruction;
    Step* call = nullptr; // that its function was entered by; null for the kernel's own
    std::vector<Step*> next{};
    std::uint32_t number = 0; // counts from 0
    // A smaller rank is further behind. Going back to the start of a loop ranks after all its body.
    std::uint32_t rank = 0;
    std::uint32_t rank_of_repeat = 0;
};

// A call that has not returned yet.
struct Frame {
    Step* call;
    const Frame* outer;

    auto operator<=>(const Frame&) const = default;
};

// Where a thread is: its last step, and the calls that it is in.
struct Position {
    Step* step = nullptr;
    const Frame* frame = nullptr;

    bool operator==(const Position&) const = default;
};

class Paths {
public:
    Paths() { steps_.emplace_back(Instruction(nullptr, Action::compute)); }

    // Where every thread is before it starts.
    Position start() { return {&steps_.front()}; }
    const std::deque<Step>& steps() const { return steps_; }

    // Adds the step, and the way to it, if they are new.
    Position follow(Position from, Instruction instruction);

    // Brings the ranks up to date with the ways that are known.
    void rank_steps();

private:
    Step* find(Step& from, Step* call, Instruction instruction);
    std::vector<Step*> in_reverse_postorder();

    std::deque<Step> steps_;
    std::map<std::pair<Step*, Instruction>, Step*> known_;
    std::set<Frame> frames_;
    bool are_ranked_ = false;
};

} // namespace gpulab::emulator
